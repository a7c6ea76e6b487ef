// Orders in the sandpile group, exactly, as decimal digits.
#pragma once

#include <string>

#include "scree/runtime/session.hpp"
#include "scree/sandpile/domain.hpp"

namespace scree::sandpile {

inline constexpr Index kMostCellsForOrder = 4096;  // that are live

// Throws InputError if the domain has no sink, or too many cells. The two below call it first.
void check_has_order(Extent cells, const Domain& domain = {});

// The number of recurrent configurations, which is the determinant of the Laplacian.
std::string group_order(runtime::Session& session, Extent cells, const Domain& domain = {});

// The least k from 1 for which k times the heights are equivalent to no sand. They need not be stable.
std::string order_of(runtime::Session& session, RawView heights, const Domain& domain = {});

}  // namespace scree::sandpile
