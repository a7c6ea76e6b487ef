// The tiles that this rank owns, and the edges that it reads of other ranks' tiles.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "scree/engine/distributed_grid.hpp"
#include "scree/engine/read_only_tiles.hpp"
#include "scree/engine/task_setup.hpp"
#include "scree/engine/tile_data.hpp"

namespace scree::engine {

// The most that all tiles' edges, resident states and read-only cells take.
double tile_memory_bytes(const TaskSetup& setup);

// A tile is advanced in the grid's own memory if its owner has that. Any other is a guest, with a copy.
// Destroying the store unregisters handles, so the workers must be awake then.
class TileStore {
 public:
  // Takes in the tiles from the ranks that hold them. No owners means that this rank is alone. Unless it
  // `holds_cells`, what it would move between ranks only takes time. `read_only` is null if there are no such
  // cells.
  TileStore(const DistributedView& grid, const DistributedView* read_only, const TaskSetup& setup,
            std::vector<Index> owners, bool holds_cells);

  const std::vector<Index>& owners() const { return owners_; }
  Index owner(Index tile) const { return owners_.empty() ? 0 : owners_[tile]; }
  bool owns(Index tile) const { return owner(tile) == ranks_.rank(); }

  // Of another rank's tile, only these sides are kept.
  void keep_remote_sides(Index tile, SideSet sides) { remote_sides_[tile] |= sides; }
  // Made on first use, so that a tile that never wakes costs nothing.
  TileData& data(Index tile);
  bool has_data(Index tile) const { return data_[tile] != nullptr; }
  // Makes the data of those that it owns, with the work shared among the workers.
  void prepare(runtime::Session& session, std::span<const Index> tiles);
  // Of an owned tile, if it stays in the kernel's layout.
  const runtime::Handle* resident_of(Index tile);
  const runtime::Handle* read_only_of(Index tile) {
    return read_only_ ? &read_only_->handle_of(tile) : nullptr;
  }
  // The other owned tiles within a halo of an owned one.
  std::span<const Index> neighbours_of(Index tile);
  // For a message.
  RawView as_sent(RawView cells) const {
    return holds_cells_ ? cells : RawView(nullptr, cells.extent(), cells.width(), cells.cell_bytes());
  }
  // An owned tile's memory at home.
  RawView cells_of(Index tile);
  // Whether those edges of an owned tile are all zeros, as other ranks' copies of them are at first.
  bool has_blank_edges(Index tile, SideSet sides);
  void restart_rounds();

  // The tiles that have had a task since they were last copied to the grid.
  void mark_changed(Index tile);
  const std::vector<Index>& changed() const { return changed_; }
  // Their memory at home must be up to date. Every rank must call this.
  void copy_changed_to_grid();

 private:
  bool lies_in_place(Index tile) const;
  void take_in();
  TileData& make_data(Index tile);

  const DistributedView& grid_;
  const runtime::Ranks& ranks_ = grid_.ranks();
  const TaskSetup& setup_;
  const Tiling& tiling_ = setup_.tiling;
  const std::vector<Index> owners_;
  const bool holds_cells_;
  TileMemory edge_memory_;
  TileMemory remote_memory_;
  TileMemory resident_memory_;
  std::vector<std::optional<std::vector<Index>>> neighbours_;
  std::map<Index, RawGrid> guests_;
  std::map<Index, SideSet> remote_sides_;
  std::vector<Index> changed_;
  std::vector<bool> is_changed_;
  std::vector<Index> with_data_;
  std::vector<std::unique_ptr<TileData>> data_;
  std::optional<ReadOnlyTiles> read_only_;
};

}  // namespace scree::engine
