// A stencil as it is defined, sharing no code with the library.
#pragma once

#include "scree/geometry/tiling.hpp"
#include "tests/support/random.hpp"

namespace scree::test {

template <class Rule>
struct PlainStencil {
  using Cell = typename Rule::Cell;

  PlainStencil(Random& random, Extent size, Periodic wraps)
      : extent(size), periodic(wraps), outside(Rule::any_cell(random)) {
    for (Index i = 0; i < extent.cells(); ++i) cells.push_back(Rule::any_cell(random));
  }

  Cell at(Index row, Index column) const {
    if (periodic.rows) row = (row % extent.height + extent.height) % extent.height;
    if (periodic.columns) column = (column % extent.width + extent.width) % extent.width;
    return Rect::of(extent).contains(row, column) ? cells[row * extent.width + column] : outside;
  }

  // Returns how many steps changed a cell.
  Index run(Index limit) {
    for (Index steps = 0; steps < limit; ++steps) {
      std::vector<Cell> next;
      for (Index row = 0; row < extent.height; ++row) {
        for (Index column = 0; column < extent.width; ++column)
          next.push_back(Rule()([&](Index down, Index right) { return at(row + down, column + right); }));
      }
      if (next == cells) return steps;
      cells = next;
    }
    return limit;
  }

  Extent extent;
  Periodic periodic;
  Cell outside;
  std::vector<Cell> cells;
};

}  // namespace scree::test
