// A sandpile keeps the symmetries of its start, so only one part of it need be stored and worked on.
#pragma once

#include "scree/geometry/boundary.hpp"

namespace scree::sandpile {

// The kept part is the top left half or quarter of the whole, with its cells in their own places.
struct Fold {
  Extent whole;
  bool across = false;  // the right half mirrors the left
  bool down = false;    // the bottom half mirrors the top
  // The kept part is its own transpose. Its cells below the diagonal may hold anything.
  bool diagonal = false;
  bool flipped = false;  // it is stored upside down, which turns the other diagonal into that one

  Extent kept() const {
    return {across ? divide_up(whole.width, 2) : whole.width,
            down ? divide_up(whole.height, 2) : whole.height};
  }
  // The same symmetries, on another grid.
  Fold on(Extent other) const { return {other, across, down, diagonal, flipped}; }
  // Without the symmetries that `other` lacks.
  Fold common_with(const Fold& other) const {
    return {whole, across && other.across, down && other.down, diagonal && other.diagonal, flipped};
  }

  Index kept_column(Index column) const {
    return across ? std::min(column, whole.width - 1 - column) : column;
  }
  Index kept_row(Index row) const { return down ? std::min(row, whole.height - 1 - row) : row; }
  // The column and the row that are their own images, or -1. Their cells have two images of a neighbour.
  Index axis_column() const { return across && whole.width % 2 == 1 ? whole.width / 2 : -1; }
  Index axis_row() const { return down && whole.height % 2 == 1 ? whole.height / 2 : -1; }
  // One row of `cells`, without its part below the diagonal.
  Rect row_of(Rect cells, Index row) const {
    return {diagonal ? std::clamp(row, cells.left, cells.right) : cells.left, row, cells.right, row + 1};
  }

  BoundaryKinds boundaries() const {
    const auto kind = [](bool mirrors, Index axis) {
      return !mirrors   ? BoundaryKind::fixed
             : axis < 0 ? BoundaryKind::mirror
                        : BoundaryKind::mirror_about_edge;
    };
    return {.right = kind(across, axis_column()), .bottom = kind(down, axis_row())};
  }

  bool operator==(const Fold&) const = default;
};

}  // namespace scree::sandpile
