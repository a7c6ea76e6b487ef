// A grid cut into tiles, numbered rows first. The last tile of a row or column may be smaller.
#pragma once

#include "scree/geometry/rect.hpp"

namespace scree {

class Tiling {
 public:
  Tiling(Extent grid, Extent tile)
      : grid_(grid),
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

  // The deepest halo that reaches no farther than the next tile.
  Index deepest_halo() const {
    return std::min(counts_.width > 1 ? tile_.width : INT64_MAX,
                    counts_.height > 1 ? tile_.height : INT64_MAX);
  }

 private:
  Extent grid_;
  Extent tile_;
  Extent counts_;
};

}  // namespace scree
