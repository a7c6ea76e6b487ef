// What one task does: gather a tile and its halo, advance it, and hand out its cells and edges.
#pragma once

#include <span>
#include <vector>

#include "scree/engine/rule.hpp"

namespace scree::engine {

// Rectangles are within the tiling's reach. The buffers come in this order: the tile, its resident state if
// it has one, each edge read, each edge written.
struct TileTask {
  TileTask(Rect tile, Margins halo_depths, Rect reach);

  // `scratch` holds `scratch_bytes` and lies on a cache-line boundary.
  void run(Rule& rule, std::span<const RawView> buffers, std::byte* scratch);

  Rect bounds;
  Margins halo;
  TileStep step;
  bool resident = false;
  std::vector<Rect> edges_read;
  std::vector<Rect> edges_written;

  // Set by `run`.
  TileReport report;
  std::vector<Rect> stirred;  // the other tiles that these touch need a task in the next round
};

Index scratch_bytes(const Rule& rule, Extent padded, Index cell_bytes);

}  // namespace scree::engine
