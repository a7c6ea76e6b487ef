// Which rank holds which cells, and which rank advances which tiles.
#pragma once

#include <span>
#include <vector>

#include "scree/geometry/rect.hpp"

namespace scree {

// A grid cut into one block for each rank. Ranks are numbered rows first.
struct Blocks {
  Extent grid;
  Extent rank_grid{1, 1};  // blocks across and down

  // Empty, but still in its place, if there are more blocks than cells along a side.
  constexpr Rect of(Index rank) const {
    const auto [across, down] = rank_grid;
    return {grid.width * (rank % across) / across, grid.height * (rank / across) / down,
            grid.width * (rank % across + 1) / across, grid.height * (rank / across + 1) / down};
  }
  // The same with a margin, which an empty block gets too.
  constexpr Rect around(Index rank, Index margin) const {
    const auto [left, top, right, bottom] = of(rank);
    return Rect{left - margin, top - margin, right + margin, bottom + margin}.clipped(Rect::of(grid));
  }
  constexpr Index holder(Index row, Index column) const {
    return ((row + 1) * rank_grid.height - 1) / grid.height * rank_grid.width +
           ((column + 1) * rank_grid.width - 1) / grid.width;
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
  constexpr bool operator==(const Blocks&) const = default;
};

// The arrangement of the ranks with the shortest borders between their blocks.
Extent rank_grid_for(Extent grid, Index ranks);

// Cuts a sequence into one run for each rank, so that the `expected` work of its items evens out what the
// ranks have `done`. Returns the rank of each item.
std::vector<Index> partition_sequence(std::span<const double> expected, std::span<const double> done);

// The same in two dimensions, for `counts` tiles across and down. Equal work gives the ranks' own blocks.
std::vector<Index> partition_tiles(Extent counts, Extent rank_grid, std::span<const double> expected,
                                   std::span<const double> done);

// Blocks that span the grid's width, or its height. 0.2.0's signatures have it.
struct Bands {
  Extent grid;
  Index ranks = 1;
  bool by_columns = false;

  constexpr Blocks blocks() const { return {grid, {by_columns ? ranks : 1, by_columns ? 1 : ranks}}; }
  constexpr Rect of(Index rank) const { return blocks().of(rank); }
  constexpr Index holder(Index row, Index column) const { return blocks().holder(row, column); }
  template <class Action>
  void for_each_holder(Rect cells, const Action& action) const {
    blocks().for_each_holder(cells, action);
  }
};

}  // namespace scree
