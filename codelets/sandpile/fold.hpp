// A sandpile keeps the symmetries of its start, so only one part of it need be stored and worked on.
#pragma once

#include "codelets/sandpile/sweep.hpp"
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
  bool relayed = false;  // a mirror between two cells is replaced by a further column or row, of relays

  Extent kept() const {
    const auto half = [&](Index side) { return relayed ? side / 2 + 1 : divide_up(side, 2); };
    return {across ? half(whole.width) : whole.width, down ? half(whole.height) : whole.height};
  }
  Relays relays() const {
    return {relayed && across && whole.width % 2 == 0, relayed && down && whole.height % 2 == 0};
  }
  Fold with_relays(bool wanted) const {
    Fold other = *this;
    other.relayed = wanted;
    other.relayed = other.relays().any();
    return other;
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
    const auto kind = [&](bool mirrors, Index axis) {
      if (axis >= 0) return BoundaryKind::mirror_about_edge;
      return mirrors && !relayed ? BoundaryKind::mirror : BoundaryKind::fixed;
    };
    return {.right = kind(across, axis_column()), .bottom = kind(down, axis_row())};
  }

  bool operator==(const Fold&) const = default;
};

}  // namespace scree::sandpile
