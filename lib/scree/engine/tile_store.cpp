#include "scree/engine/tile_store.hpp"

namespace scree::engine {

TileStore::TileStore(const runtime::Ranks& ranks, RawView grid, const Plan& plan, Exchange exchange,
                     std::vector<Index> owners)
    : tiling(grid.extent(), plan.tile, plan.periodic),
      ranks_(ranks),
      grid_(grid),
      bands_(plan.bands.value_or(ranks.bands(grid.extent()))),
      halo_(plan.halo),
      exchange_(exchange),
      owners_(std::move(owners)),
      data_(tiling.size()) {
  if (ranks.several()) take_in();
}

bool TileStore::lies_in_place(Index tile) const {
  const auto [left, top, right, bottom] = tiling.bounds(tile);
  return bands_.holder((top + bottom) / 2, (left + right) / 2) == owner(tile);
}

RawView TileStore::cells_of(Index tile) {
  const Rect bounds = tiling.bounds(tile);
  if (lies_in_place(tile)) return grid_.window(bounds);
  return guests_.try_emplace(tile, bounds.extent(), grid_.cell_bytes()).first->second.view();
}

void TileStore::take_in() {
  struct Part {
    Index tile, holder;
    Rect cells;
  };
  const Rect band = bands_.of(ranks_.rank());
  std::vector<Part> offered;
  tiling.for_each_touching(band, [&](Index tile) {
    const Rect part = tiling.bounds(tile).clipped(band);
    // A guest's memory starts as zeros.
    if (lies_in_place(tile) ? !owns(tile) : !all_zero(grid_.window(part)))
      offered.push_back({tile, ranks_.rank(), part});
  });

  std::vector<runtime::Parcel> sent;
  std::vector<runtime::Parcel> received;
  for (const auto& [tile, holder, cells] : ranks_.concatenate(offered)) {
    if (owns(tile)) {
      const RawView place = cells_of(tile).window(cells.relative_to(tiling.bounds(tile)));
      holder == ranks_.rank() ? copy_cells(grid_.window(cells), place) : received.push_back({holder, place});
    } else if (holder == ranks_.rank()) {
      sent.push_back({owner(tile), grid_.window(cells)});
    }
  }
  ranks_.exchange(sent, received);
}

TileData& TileStore::data(Index tile) {
  if (data_[tile]) return *data_[tile];
  const TileData::Shape shape{tiling.bounds(tile), tiling.reach(), exchange_, halo_};
  if (owns(tile)) {
    data_[tile] = std::make_unique<TileData>(shape, cells_of(tile));
    if (ranks_.several()) used_.push_back(tile);
  } else {
    data_[tile] = std::make_unique<TileData>(shape, grid_.cell_bytes(), mirrored_sides_.at(tile));
  }
  return *data_[tile];
}

bool TileStore::has_blank_edges(Index tile, SideSet sides) {
  if (!lies_in_place(tile) && !guests_.contains(tile)) return true;
  const Rect bounds = tiling.bounds(tile);
  return std::all_of(kSides.begin(), kSides.end(), [&](Side side) {
    const Rect edge = edge_cells(bounds, side, tiling.reach(), exchange_, halo_);
    return !sides[side] || edge.empty() || all_zero(cells_of(tile).window(edge.relative_to(bounds)));
  });
}

void TileStore::release() {
  for (auto& tile : data_) tile.reset();
}

void TileStore::hand_back() {
  std::vector<runtime::Parcel> sent;
  std::vector<runtime::Parcel> received;
  for (const Index tile : ranks_.concatenate(used_)) {
    bands_.for_each_holder(tiling.bounds(tile), [&](Index holder, Rect part) {
      if (!owns(tile)) {
        if (holder == ranks_.rank()) received.push_back({owner(tile), grid_.window(part)});
        return;
      }
      const RawView cells = cells_of(tile).window(part.relative_to(tiling.bounds(tile)));
      if (holder != ranks_.rank()) {
        sent.push_back({holder, cells});
      } else if (!lies_in_place(tile)) {
        copy_cells(cells, grid_.window(part));
      }
    });
  }
  ranks_.exchange(sent, received);
}

}  // namespace scree::engine
