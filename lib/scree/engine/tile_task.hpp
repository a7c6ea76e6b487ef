// What one task does: gather a tile and its halo, advance it, and hand out its cells and edges.
#pragma once

#include <span>
#include <vector>

#include "scree/engine/rule.hpp"

namespace scree::engine {

// Rectangles are within the tiling's reach. The buffers come in this order: the tile, each edge read, each
// edge written, and the resident state if there is one.
struct TileTask {
  TileTask(Rect tile, Margins halo_depths, Rect reach);

  // `scratch` holds `scratch_bytes` and lies on a cache-line boundary.
  void run(Rule& rule, std::span<const RawView> buffers, std::byte* scratch);

  // For ghosts. Each member advances a band of rows with ghosts of its own, or of columns if `by_columns`.
  void run_as_team(Rule& rule, std::span<const RawView> buffers, std::span<std::byte* const> scratch,
                   bool by_columns);

  // Does not wait for the device. Once that is done, `take_device_report` sets what `run` would.
  void enqueue(Rule& rule, std::span<const device::View> buffers, device::Queue& queue);
  void take_device_report();

  Rect bounds;
  Margins halo;
  TileStep step;
  bool resident = false;
  std::vector<Rect> edges_read;
  std::vector<Rect> edges_written;

  // Set by `run`.
  TileReport report;
  std::vector<Rect> stirred;  // the other tiles that these touch need a task in the next round

 private:
  template <class Cells>
  struct Buffers {
    Cells body;
    std::vector<PatchOf<Cells>> incoming;
    std::vector<PatchOf<Cells>> outgoing;
  };

  template <class Cells>
  Buffers<Cells> sort_buffers(std::span<const Cells> buffers, Exchange exchange) const;
  void fill_edges(RawView body, std::span<const Patch> outgoing) const;
  void note_stirred(const Rule& rule, std::span<const Patch> outgoing);

  std::function<DeviceReport()> read_device_report_;
};

// Of the padded copy in the scratch. Rows start on cache lines.
inline Index padded_pitch(Extent padded) { return round_up(padded.width, 64); }

Index scratch_bytes(const Rule& rule, Extent padded, Index cell_bytes, bool in_teams);

}  // namespace scree::engine
