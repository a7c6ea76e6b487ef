// A stencil as it is defined, sharing no code with the library.
#pragma once

#include "scree/stencil/boundary.hpp"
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
      : extent(size),
        periodic(wraps),
        outside(Rule::any_cell(random)),
        sides(stencil::boundaries_of(periodic, outside)) {
    for (Index i = 0; i < extent.cells(); ++i) cells.push_back(Rule::any_cell(random));
  }

  // Each side that is not periodic becomes a mirror, or gets a value of its own.
  void vary_sides(Random& random) {
    for (stencil::Boundary<Cell>* side : {&sides.left, &sides.top, &sides.right, &sides.bottom}) {
      if (side->kind() != BoundaryKind::periodic)
        *side = random.one_in(2) ? side->mirror() : side->fixed(Rule::any_cell(random));
    }
  }

  Cell at(Index row, Index column) const {
    if (column < 0 || column >= extent.width) {
      const auto& side = column < 0 ? sides.left : sides.right;
      return side.kind() == BoundaryKind::fixed ? side.value()
                                                : at(row, nearer(column, extent.width, side.kind()));
    }
    if (row < 0 || row >= extent.height) {
      const auto& side = row < 0 ? sides.top : sides.bottom;
      return side.kind() == BoundaryKind::fixed ? side.value()
                                                : at(nearer(row, extent.height, side.kind()), column);
    }
    return cells[row * extent.width + column];
  }

  static Index nearer(Index index, Index length, BoundaryKind kind) {
    if (kind == BoundaryKind::periodic) return index < 0 ? index + length : index - length;
    return index < 0 ? -index - 1 : length - 1 - (index - length);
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
  stencil::Boundaries<Cell> sides;
  std::vector<Cell> cells;
};

}  // namespace scree::test
