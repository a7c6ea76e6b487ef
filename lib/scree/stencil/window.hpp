// The part of a tile that one block of a GPU's threads takes through several steps.
//
// The block streams along the last axis. A slice across that axis is a row of a flat field, or a layer of a
// solid one. For each step it keeps a ring of slices, in shared memory if they fit.
#pragma once

#include "scree/geometry/rect.hpp"

namespace scree::stencil::detail {

struct Window {
  int width = 0;  // of a slice, with the halo
  int height = 0;
  int slices = 0;  // in a ring
  int steps = 0;   // of a launch, at most
  bool is_shared = false;

  constexpr Index cells() const { return Index{width} * height * slices * steps; }
};

constexpr Window window_for(int dimensions, int radius, Index cell_bytes) {
  constexpr Index kSharedBytes = 32 << 10;  // what every OpenCL device has
  constexpr int kMostSteps = 8;
  const bool is_flat = dimensions == 2;
  const int slices = 2 * radius + 2;
  for (const int width : {is_flat ? 256 : 32, is_flat ? 128 : 16}) {
    Window window{width, is_flat ? 1 : 16, slices, kMostSteps, true};
    // The halo may take up half of a side.
    const int side = is_flat ? width : window.height;
    while (window.steps >= 2 &&
           (window.cells() * cell_bytes > kSharedBytes || 4 * radius * window.steps > side))
      --window.steps;
    if (window.steps >= 2) return window;
  }
  const int side = static_cast<int>(round_up(6 * radius + 1, 32));
  return {is_flat ? std::max(256, 2 * side) : side, is_flat ? 1 : side, slices, 2, false};
}

}  // namespace scree::stencil::detail
