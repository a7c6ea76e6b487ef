// Walks down the kept part of a folded grid, and gives each cell its four neighbours in the whole one.
#pragma once

#include <utility>
#include <vector>

#include "codelets/sandpile/counts.hpp"
#include "codelets/sandpile/fold.hpp"

namespace scree::sandpile {

// Calls `action(Rect cells, NeighbouringRows<Value>)` on each row of `slice`. `read(Rect cells, Value*)`
// gives the values of part of a row, up to a cell outside the slice. Beyond the whole grid they are `sink`.
template <class Value, class Read, class Action>
void for_each_row_with_neighbours(const Fold& fold, Rect slice, Value sink, const Read& read,
                                  const Action& action) {
  const Index width = fold.kept().width;
  const Rect columns{std::max<Index>(slice.left - 1, 0), 0, std::min(slice.right + 1, width), 0};
  const auto at = [&](std::vector<Value>& values, Index column) { return &values[column - slice.left + 1]; };
  const auto load = [&](Index row, std::vector<Value>& values) {
    if (row < 0 || row == fold.whole.height) return std::fill(values.begin(), values.end(), sink);
    const Rect cells = fold.row_of(columns, fold.kept_row(row));
    if (!cells.empty()) read(cells, at(values, cells.left));
  };

  std::vector<Value> above(slice.width() + 2, sink);
  std::vector<Value> here = above;
  std::vector<Value> below = above;
  load(slice.top - 1, above);
  load(slice.top, here);
  for (Index row = slice.top; row < slice.bottom; ++row) {
    const Rect cells = fold.row_of(slice, row);
    if (cells.empty()) return;
    load(row + 1, below);
    const bool meets_diagonal = fold.diagonal && cells.left == row;
    if (meets_diagonal) *at(here, row - 1) = *at(above, row);
    if (fold.across && slice.right == width) *at(here, width) = *at(here, fold.kept_column(width));
    if (meets_diagonal) *at(below, row) = *at(here, row + 1);
    action(cells,
           NeighbouringRows<Value>{at(above, cells.left), at(here, cells.left), at(below, cells.left)});
    above.swap(here);
    here.swap(below);
  }
}

}  // namespace scree::sandpile
