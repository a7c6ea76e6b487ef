// A grid cut into tiles, numbered rows first. The last tile of a row or column may be smaller.
#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "scree/geometry/rect.hpp"

namespace scree {

// The axes on which a grid's far end joins its near one.
struct Periodic {
  bool columns = false;
  bool rows = false;
};

class Tiling {
 public:
  Tiling(Extent grid, Extent tile, Periodic periodic = {})
      : grid_(grid),
        periodic_(periodic),
        tile_{std::min(tile.width, grid.width), std::min(tile.height, grid.height)},
        counts_{divide_up(grid.width, tile_.width), divide_up(grid.height, tile_.height)} {}

  // With rows of these heights, which add up to the grid's. `tile` is then the lowest.
  Tiling(Extent grid, Index tile_width, std::span<const Index> heights, Periodic periodic)
      : Tiling(grid, {tile_width, std::ranges::min(heights)}, periodic) {
    tops_.resize(heights.size() + 1);
    std::partial_sum(heights.begin(), heights.end(), tops_.begin() + 1);
    counts_.height = std::ssize(heights);
  }

  Extent grid() const { return grid_; }
  Extent tile() const { return tile_; }
  Extent counts() const { return counts_; }
  Index size() const { return counts_.cells(); }

  Rect bounds(Index tile) const {
    const Index left = tile % counts_.width * tile_.width;
    const Index row = tile / counts_.width;
    return Rect{left, top_of(row), left + tile_.width, top_of(row + 1)}.clipped(Rect::of(grid_));
  }

  // Calls `action` with the number of each tile that holds some of `cells`.
  template <class Action>
  void for_each_touching(Rect cells, const Action& action) const {
    cells = cells.clipped(Rect::of(grid_));
    if (cells.empty()) return;
    for (Index row = row_at(cells.top); top_of(row) < cells.bottom; ++row) {
      for (Index column = cells.left / tile_.width; column * tile_.width < cells.right; ++column) {
        action(row * counts_.width + column);
      }
    }
  }

  // The grid, and on a periodic axis a copy of it at each end.
  Rect reach() const {
    const Index across = periodic_.columns ? grid_.width : 0;
    const Index down = periodic_.rows ? grid_.height : 0;
    return Rect::of(grid_).grown({across, down, across, down});
  }

  // As `for_each_touching`, but over the reach. `action` also gets the copy of the grid that the tile is in.
  template <class Action>
  void for_each_image(Rect cells, const Action& action) const {
    const Rect all = reach();
    for (Index top = all.top; top < all.bottom; top += grid_.height) {
      for (Index left = all.left; left < all.right; left += grid_.width) {
        const Rect copy{left, top, left + grid_.width, top + grid_.height};
        for_each_touching(cells.relative_to(copy), [&](Index tile) { action(tile, copy); });
      }
    }
  }

  // On each side, the deepest halo that is no deeper than a tile.
  Margins deepest_halos() const {
    const Index across = counts_.width > 1 || periodic_.columns ? tile_.width : INT64_MAX;
    const Index down = counts_.height > 1 || periodic_.rows ? tile_.height : INT64_MAX;
    return {across, down, across, down};
  }
  Index deepest_halo() const { return std::min(deepest_halos().left, deepest_halos().top); }

 private:
  Index top_of(Index row) const { return tops_.empty() ? row * tile_.height : tops_[row]; }
  Index row_at(Index top) const {
    return tops_.empty() ? top / tile_.height : std::ranges::upper_bound(tops_, top) - tops_.begin() - 1;
  }

  Extent grid_;
  Periodic periodic_;
  Extent tile_;
  Extent counts_;
  std::vector<Index> tops_;  // empty if the rows are alike
};

}  // namespace scree
