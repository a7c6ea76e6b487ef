// A stencil as it is defined, sharing no code with the library.
#pragma once

#include "scree/geometry/tiling.hpp"
#include "tests/stencil/rules.hpp"

namespace scree::test {

template <class Rule>
struct PlainStencil {
  using Cell = typename Rule::Cell;

  struct Near {
    SCREE_HOST_DEVICE Cell operator()(Index down, Index right) const { return centre[down * pitch + right]; }
    const Cell* centre;
    Index pitch;
  };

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
      const Rect frame = Rect::of(extent).grown(Rule::kRadius);
      std::vector<Cell> framed;
      for (Index row = frame.top; row < frame.bottom; ++row) {
        for (Index column = frame.left; column < frame.right; ++column) framed.push_back(at(row, column));
      }
      std::vector<Cell> next;
      for (Index row = 0; row < extent.height; ++row) {
        for (Index column = 0; column < extent.width; ++column)
          next.push_back(
              Rule()(Near{&framed[(row - frame.top) * frame.width() + column - frame.left], frame.width()}));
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
