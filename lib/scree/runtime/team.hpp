// Several cores in one task, under a scheduler that forms teams.
#pragma once

#include <functional>

#include "scree/geometry/rect.hpp"

namespace scree::runtime {

// Calls `first` for each member, from 0, on an OpenMP thread of its own; then, once all have returned,
// `second`. The first exception comes out.
void fork_join(Index members, const std::function<void(Index)>& first,
               const std::function<void(Index)>& second);

}  // namespace scree::runtime
