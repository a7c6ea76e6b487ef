// What one task does: gather a tile and its halo, advance it, and hand out its cells and edges.
#pragma once

#include <vector>

#include "scree/engine/tile_store.hpp"

namespace scree::engine {

// Rectangles are within the halos' reach. The buffers come in this order: the tile, each edge read, each
// edge written, and the read-only cells and the resident state if there are any.
class TileTask {
 public:
  TileTask(const TaskSetup& setup, Index tile)
      : bounds(setup.tiling.bounds(tile)), step(setup.step_of(tile)), setup_(setup), tile_(tile) {}

  // Chooses the edges that it reads and writes in that round, and returns all its buffers. The neighbours'
  // tasks of the round before must have done so first.
  std::vector<runtime::Access> claim_buffers(TileStore& tiles, Index round);

  // `scratch` holds the setup's `scratch_bytes`, and lies on a cache-line boundary.
  void run(std::span<const RawView> buffers, std::byte* scratch);
  // Each member advances a slice of the tile, with ghosts of its own.
  void run_as_team(std::span<const RawView> buffers, std::span<std::byte* const> scratch);
  // Does not wait for the device. Once that is done, `take_device_result` sets what `run` would.
  void enqueue(std::span<const device::View> buffers, device::Queue& queue);
  void take_device_result();
  // In place of running: sets the result of a tile that is active all over.
  void skip();
  // Afterwards: the tiles that need a task in the next round because of this one.
  std::vector<Index> affected_tiles() const;

  const Rect bounds;
  TileStep step;
  bool resident = false;
  struct EdgeRead {
    Rect cells;
    bool is_transposed = false;  // in its buffer
  };
  std::vector<EdgeRead> edges_read;
  std::vector<Rect> edges_written;

  // Set by `run`.
  TileResult result;
  std::vector<Rect> affected;  // the other tiles that these touch need a task in the next round

 private:
  template <class Cells>
  struct Buffers {
    Cells body;
    std::vector<PatchOf<Cells>> incoming;
    std::vector<PatchOf<Cells>> outgoing;
    Cells read_only;
  };
  template <class Cells>
  Buffers<Cells> sort_buffers(std::span<const Cells> buffers) const;
  TileResult advance_copy(const Buffers<RawView>& buffers, std::byte* scratch) const;
  void fill_edges(RawView body, std::span<const Patch> outgoing) const;
  void note_affected(std::span<const Patch> outgoing);

  const TaskSetup& setup_;
  const Index tile_;
  std::function<DeviceResult()> read_device_result_;
};

}  // namespace scree::engine
