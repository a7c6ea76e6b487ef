// Whether the ranks that share a field were given the same rule.
#pragma once

#include "scree/stencil/run.hpp"

namespace scree::stencil::detail {

// A rule's members may be addresses, which differ between ranks that agree. So every rank applies its rule to
// the same few neighbourhoods of the field. Throws InputError on all if the results or the fixed boundaries
// differ.
void check_same_rule(const engine::DistributedView& cells, const Form& form);

}  // namespace scree::stencil::detail
