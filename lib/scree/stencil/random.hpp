// A rule's random numbers are a function of the seed, the step, the place and their number.
#pragma once

#include <cstdint>

#include "scree/geometry/rect.hpp"
#include "scree/stencil/attributes.hpp"

namespace scree::stencil::detail {

using scree_u32 = std::uint32_t;
using scree_u64 = std::uint64_t;
#define SCREE_FUNCTION SCREE_HOST_DEVICE SCREE_INLINE
#include "scree/stencil/philox.h"
#undef SCREE_FUNCTION

// Each step has a key of its own, which leaves the whole counter for the place and the number.
inline std::uint64_t key_of(std::uint64_t seed, Index step) {
  return scree_philox(static_cast<scree_u32>(step), static_cast<scree_u32>(step >> 32), 0, 0, seed, 0);
}

}  // namespace scree::stencil::detail
