// How a field's cells lie in memory, and in the engine's grid.
#pragma once

#include <cstring>

#include "scree/geometry/view.hpp"
#include "scree/stencil/box.hpp"

namespace scree::stencil::detail {

// A box of cells that someone else owns.
struct Piece {
  Box where;
  std::byte* first = nullptr;  // the cell at `where.low`
  Triple strides = {};         // in bytes

  static Piece dense(Box where, std::byte* memory, Index cell_bytes) {
    const Index row_bytes = where.length(kColumns) * cell_bytes;
    return {where, memory, {cell_bytes, row_bytes, row_bytes * where.length(kRows)}};
  }

  std::byte* at(Triple cell) const {
    std::byte* place = first;
    for (const Axis axis : kAxes) place += (cell[axis] - where.low[axis]) * strides[axis];
    return place;
  }
  Piece moved(Triple by, Index times) const { return {where.moved(by, times), first, strides}; }

  // `source` must have all of this piece's cells.
  void copy_from(const Piece& source) const {
    for (Index layer = where.low[kLayers]; layer < where.high[kLayers]; ++layer) {
      for (Index row = where.low[kRows]; row < where.high[kRows]; ++row) {
        const Triple cell{where.low[kColumns], row, layer};
        std::memcpy(at(cell), source.at(cell), where.length(kColumns) * strides[kColumns]);
      }
    }
  }
};

// The engine's grids have two axes. A flat field is one as it stands. In a solid field, the engine's cell is
// a pencil, which is a whole row of the field's; its columns are then the field's rows, and its rows the
// layers.
struct Shape {
  Triple size = {};
  int dimensions = 2;

  bool is_flat() const { return dimensions == 2; }
  Axis across() const { return is_flat() ? kColumns : kRows; }
  Axis down() const { return is_flat() ? kRows : kLayers; }
  Extent grid() const { return {size[across()], size[down()]}; }
  Index pencil() const { return is_flat() ? 1 : size[kColumns]; }  // the field's cells in one of the grid's

  Box box_of(Rect cells) const {
    return Box::of(size).with(across(), cells.left, cells.right).with(down(), cells.top, cells.bottom);
  }
  Piece piece_of(Rect where, RawView cells) const {
    const Index row_bytes = cells.pitch() * cells.cell_bytes();
    if (is_flat()) return {box_of(where), cells.row(0), {cells.cell_bytes(), row_bytes, 0}};
    return {box_of(where), cells.row(0), {cells.cell_bytes() / pencil(), cells.cell_bytes(), row_bytes}};
  }

  bool operator==(const Shape&) const = default;
};

}  // namespace scree::stencil::detail
