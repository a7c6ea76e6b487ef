// Which of this rank's tiles lie beside which tiles of other ranks.
#pragma once

#include <map>
#include <vector>

#include "scree/engine/tile_data.hpp"
#include "scree/geometry/tiling.hpp"

namespace scree::engine {

// A tile, and the sides of it that the rank across the border reads. With a one-sided halo there may be none.
struct FacingTile {
  Index tile = 0;
  SideSet sides;
  bool operator==(const FacingTile&) const = default;
};

// Both lists are in the order of the tiles, so two ranks agree on every tile's place in them.
struct HaloLink {
  std::vector<FacingTile> ours, theirs;
};

Index place_of(const std::vector<FacingTile>& tiles, Index tile);

struct HaloLinks {
  HaloLinks(const Tiling& tiling, Margins halo, std::vector<Index> tile_owners, Index own_rank,
            Index all_ranks, Exchange exchange);

  const std::vector<Index> owners;  // of each tile
  const Index rank;
  const Index ranks;
  std::map<Index, HaloLink> by_peer;
  std::map<Index, std::vector<Index>> peers_of;  // each of our tiles that has any
};

}  // namespace scree::engine
