// Swaps rows and columns.
#pragma once

#include "scree/geometry/view.hpp"

namespace scree {

constexpr Extent transposed(Extent extent) { return {extent.height, extent.width}; }
constexpr Rect transposed(Rect rect) { return {rect.top, rect.left, rect.bottom, rect.right}; }

// Cells are of 1, 2, 4 or 8 bytes.
void copy_transposed(RawView from, RawView to);

}  // namespace scree
