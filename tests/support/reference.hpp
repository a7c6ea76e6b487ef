// The sandpile as it is defined, sharing no code with the library's kernels.
#pragma once

#include <algorithm>
#include <vector>

#include "scree/sandpile/heights.hpp"

namespace scree::test {

using Cells = std::vector<std::uint64_t>;

inline Cells cells_of(RawView view) {
  Cells cells;
  for (Index row = 0; row < view.height(); ++row) {
    for (Index column = 0; column < view.width(); ++column)
      cells.push_back(sandpile::height_at(view, row, column));
  }
  return cells;
}

struct ReferencePile {
  ReferencePile(Extent size, Cells start)
      : extent(size), heights(std::move(start)), odometer(heights.size()) {}
  explicit ReferencePile(RawView start) : ReferencePile(start.extent(), cells_of(start)) {}

  // In the narrowest cells that hold it.
  sandpile::Heights as_heights() const {
    sandpile::Heights grid(extent, bytes_to_hold(*std::max_element(heights.begin(), heights.end())));
    for (Index i = 0; i < extent.cells(); ++i) {
      sandpile::set_height(grid.view(), i / extent.width, i % extent.width, heights[i]);
    }
    return grid;
  }

  bool stable() const { return *std::max_element(heights.begin(), heights.end()) < 4; }

  void topple(Index i, std::uint64_t times) {
    if (times == 0) return;
    heights[i] -= 4 * times;
    odometer[i] += times;
    if (i >= extent.width) heights[i - extent.width] += times;
    if (i + extent.width < extent.cells()) heights[i + extent.width] += times;
    if (i % extent.width > 0) heights[i - 1] += times;
    if (i % extent.width < extent.width - 1) heights[i + 1] += times;
  }

  void sweep_synchronously() {
    const Cells before = heights;
    for (Index i = 0; i < extent.cells(); ++i) topple(i, before[i] / 4);
  }

  void sweep_chessboard() {
    for (const Index colour : {0, 1}) {
      for (Index i = 0; i < extent.cells(); ++i) {
        if ((i / extent.width + i % extent.width) % 2 == colour) topple(i, heights[i] / 4);
      }
    }
  }

  ReferencePile& stabilise() {
    while (!stable()) {
      for (Index i = 0; i < extent.cells(); ++i) topple(i, heights[i] / 4);
    }
    return *this;
  }

  Extent extent;
  Cells heights;
  Cells odometer;
};

}  // namespace scree::test
