// The reference: the equation as it is written, one step at a time, left to the compiler.
#pragma once

#include <cstdint>

#include "scree/geometry/view.hpp"

namespace scree::wave {

// (1 + drag) next = 2 now - (1 - drag) before + c (north + south + east + west - 4 now)
//
// Overwrites `before` with the next heights, except on the edges. Points where `clamped` is not zero get
// height zero; pass an empty view if there are none.
void plain_step(View<const double> now, View<double> before, View<const std::uint8_t> clamped, double c,
                double drag) noexcept;

}  // namespace scree::wave
