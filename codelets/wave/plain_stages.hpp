// The reference for a plate or a viscous membrane: the textbook's scheme, one step at a time, left to the
// compiler. A plate's has 13 points, and ghost points beyond the edges.
#pragma once

#include <cstdint>

#include "codelets/wave/point.hpp"
#include "scree/geometry/view.hpp"

namespace scree::wave {

inline constexpr Index kPlainGhosts = 2;

// (1 + drag) next = 2 now - (1 - drag) before - c biharmonic(z), or + c Laplacian(z) on a membrane,
// where z = now + viscosity (now - before).
//
// It takes the viscosity and the kind of sheet from `weights`. All three arrays have the same pitch, and room
// for ghosts all round; `z` is scratch. Otherwise as `plain_step`.
void plain_staged_step(View<double> now, View<double> before, View<double> z,
                       View<const std::uint8_t> clamped, const Weights& weights, double c,
                       double drag) noexcept;

}  // namespace scree::wave
