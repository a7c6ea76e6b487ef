// The drivers that the task graph is compared with, by their names in EasyPAP.
#pragma once

#include "scree/sandpile/plan.hpp"

namespace scree::sandpile {

// starpu first.
std::vector<std::string> variant_names(Order order);

// For any variant but starpu. Throws InputError for a name that the order does not have.
Plan plan_of_variant(const Settings& settings, Extent cells);

}  // namespace scree::sandpile
