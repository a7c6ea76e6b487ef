// Which rank holds which cells.
#pragma once

#include <span>
#include <vector>

#include "scree/geometry/rect.hpp"

namespace scree {

// Between runs of the engine a grid lies in bands, one a rank. Every rank addresses the whole grid, but only
// its own band is up to date, and only memory that it touches is ever there.
struct Bands {
  Extent grid;
  Index ranks = 1;
  bool by_columns = false;

  // Empty, but still in its place, if there are more ranks than rows.
  constexpr Rect of(Index rank) const {
    const Index first = length() * rank / ranks;
    const Index end = length() * (rank + 1) / ranks;
    return by_columns ? Rect{first, 0, end, grid.height} : Rect{0, first, grid.width, end};
  }

  constexpr Index holder(Index row, Index column) const {
    return (((by_columns ? column : row) + 1) * ranks - 1) / length();
  }

  // Calls `action(rank, its part of cells)` for each rank that holds some.
  template <class Action>
  void for_each_holder(Rect cells, const Action& action) const {
    cells = cells.clipped(Rect::of(grid));
    if (cells.empty()) return;
    const Index last = holder(cells.bottom - 1, cells.right - 1);
    for (Index rank = holder(cells.top, cells.left); rank <= last; ++rank) {
      if (const Rect part = cells.clipped(of(rank)); !part.empty()) action(rank, part);
    }
  }

 private:
  constexpr Index length() const { return by_columns ? grid.width : grid.height; }
};

// The owner of each tile. A rank gets a run of tiles, so that few edges cross, and the runs are cut so that
// the `expected` work of the tiles evens out what each rank has `done`.
std::vector<Index> deal_tiles(std::span<const double> expected, std::span<const double> done);

}  // namespace scree
