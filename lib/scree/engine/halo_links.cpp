#include "scree/engine/halo_links.hpp"

namespace scree::engine {

Index place_of(const std::vector<FacingTile>& tiles, Index tile) {
  return std::partition_point(tiles.begin(), tiles.end(),
                              [=](const FacingTile& one) { return one.tile < tile; }) -
         tiles.begin();
}

HaloLinks::HaloLinks(const Tiling& tiling, Margins halo, std::vector<Index> tile_owners, Index own_rank,
                     Index all_ranks, Exchange exchange)
    : owners(std::move(tile_owners)), rank(own_rank), ranks(all_ranks) {
  const Index across = std::max(halo.left, halo.right);
  const Index down = std::max(halo.top, halo.bottom);
  const auto side = [&](PlacedTile tile, PlacedTile reader) {
    return side_facing(tile, reader, exchange, owners, tiling.counts().width);
  };
  using SidesByTile = std::map<Index, SideSet>;
  std::map<Index, std::pair<SidesByTile, SidesByTile>> facing;
  for (Index tile = 0; tile < tiling.size(); ++tile) {
    if (owners[tile] != rank) continue;
    const Rect own = tiling.bounds(tile);
    tiling.for_each_image(own.grown({across, down, across, down}), [&](Index other, Rect copy) {
      if (owners[other] == rank) return;
      const Rect image = tiling.bounds(other).placed_in(copy);
      auto& [ours, theirs] = facing[owners[other]];
      ours[tile] |= SideSet().set(side({tile, own}, {other, image}), !image.grown(halo).clipped(own).empty());
      theirs[other] |=
          SideSet().set(side({other, image}, {tile, own}), !own.grown(halo).clipped(image).empty());
    });
  }
  for (const auto& [peer, tiles] : facing) {
    for (const auto& [tile, sides] : tiles.first) {
      by_peer[peer].ours.push_back({tile, sides});
      peers_of[tile].push_back(peer);
    }
    for (const auto& [tile, sides] : tiles.second) by_peer[peer].theirs.push_back({tile, sides});
  }
}

}  // namespace scree::engine
