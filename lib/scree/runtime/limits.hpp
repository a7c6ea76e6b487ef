// StarPU, OpenMP and the drivers abort when a thread or a few bytes are denied them, so these ask first.
#pragma once

#include "scree/geometry/rect.hpp"

namespace scree::runtime {

// Throws std::runtime_error unless that many more threads can run at once, and std::bad_alloc
// unless `headroom` is left beside their stacks.
void require_threads(Index count, Index headroom = 0);

// Whether `ulimit -v` or `ulimit -d` is in force. Without them, Linux denies no small allocation.
bool address_space_is_limited();

// For a simulation that holds no grid: `require_memory` then refuses nothing.
void ignore_memory_limits();

// Throws std::bad_alloc unless that much can be allocated.
inline constexpr Index kUsualHeadroom = Index{8} << 20;
void require_headroom(Index bytes = kUsualHeadroom);

}  // namespace scree::runtime
