// A grid cut into tiles, numbered rows first. The last tile of a row or column may be smaller.
#pragma once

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

  Extent grid() const { return grid_; }
  Extent tile() const { return tile_; }
  Extent counts() const { return counts_; }
  Index size() const { return counts_.cells(); }

  Rect bounds(Index tile) const {
    const Index left = tile % counts_.width * tile_.width;
    const Index top = tile / counts_.width * tile_.height;
    return Rect{left, top, left + tile_.width, top + tile_.height}.clipped(Rect::of(grid_));
  }

  // Calls `action` with the number of each tile that holds some of `cells`.
  template <class Action>
  void for_each_touching(Rect cells, const Action& action) const {
    cells = cells.clipped(Rect::of(grid_));
    if (cells.empty()) return;
    for (Index row = cells.top / tile_.height; row * tile_.height < cells.bottom; ++row) {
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
  Extent grid_;
  Periodic periodic_;
  Extent tile_;
  Extent counts_;
};

}  // namespace scree
