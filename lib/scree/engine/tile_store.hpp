// The tiles that this rank owns, and the edges that it reads of other ranks' tiles.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "scree/engine/engine.hpp"
#include "scree/engine/tile_data.hpp"

namespace scree::engine {

// A tile that lies mostly in this rank's band is worked on where it lies; any other has memory of its own.
class TileStore {
 public:
  // Takes in the tiles from the ranks that hold them. No owners means that this rank is alone.
  TileStore(const runtime::Ranks& ranks, RawView grid, const Plan& plan, Exchange exchange,
            std::vector<Index> owners);

  const Tiling tiling;

  Index owner(Index tile) const { return owners_.empty() ? 0 : owners_[tile]; }
  bool owns(Index tile) const { return owner(tile) == ranks_.rank(); }

  // Of another rank's tile, only these sides are kept.
  void mirror(Index tile, SideSet sides) { mirrored_sides_[tile] |= sides; }

  // Made on first use, so that a tile that never wakes costs nothing.
  TileData& data(Index tile);
  bool has_data(Index tile) const { return data_[tile] != nullptr; }

  // Whether those edges of an owned tile are all zeros, as a mirror's are at first.
  bool has_blank_edges(Index tile, SideSet sides);

  // Ends the handles, which needs the workers awake. Then `hand_back` returns the cells to their holders.
  void release();
  void hand_back();

 private:
  bool lies_in_place(Index tile) const;
  RawView cells_of(Index tile);
  void take_in();

  const runtime::Ranks& ranks_;
  const RawView grid_;
  const Bands bands_;
  const Margins halo_;
  const Exchange exchange_;
  const std::vector<Index> owners_;
  std::map<Index, RawGrid> guests_;
  std::map<Index, SideSet> mirrored_sides_;
  std::vector<Index> used_;
  std::vector<std::unique_ptr<TileData>> data_;
};

}  // namespace scree::engine
