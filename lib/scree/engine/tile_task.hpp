// What one task does: gather a tile and its halo, advance it, and hand out its cells and edges.
#pragma once

#include <span>
#include <vector>

#include "scree/engine/rule.hpp"

namespace scree::engine {

// Rectangles are within the grid. The buffers come in this order: the tile, each read, each written.
struct TileTask {
  Rect bounds;
  Index halo = 0;
  Rect padded;
  Index steps = 0;
  std::vector<Rect> edges_read;
  std::vector<Rect> edges_written;

  // Set by `run`.
  std::vector<Rect> stirred;  // the tiles that these touch need a task in the next round
  bool restless = false;      // the tile itself has more to do
  Index last_change = 0;

  // `scratch` holds `scratch_bytes` and lies on a cache-line boundary.
  void run(Rule& rule, std::span<const RawView> buffers, std::byte* scratch);
};

Index scratch_bytes(const Rule& rule, Extent padded, Index cell_bytes);

}  // namespace scree::engine
