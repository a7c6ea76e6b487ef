// A rule's first random number for a run of cells. Compilers make slow vectors of Philox by themselves.
#pragma once

#include <cstdint>

#include "scree/geometry/rect.hpp"

namespace scree::stencil {

// `draws` must have room for so many more at each end.
inline constexpr Index kSpareDraws = 64;

struct DrawnRow {
  std::uint64_t key = 0;
  Index layer = 0;
  Index row = 0;
  Index first_column = 0;
  Index count = 0;
};

// As scree_draw in stencil/philox.h, for the number 0, less 1.
void draw_row(const DrawnRow& cells, double* draws);

}  // namespace scree::stencil
