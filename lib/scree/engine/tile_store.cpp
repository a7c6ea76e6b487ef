#include "scree/engine/tile_store.hpp"

#include <utility>

namespace scree::engine {

TileStore::TileStore(const DistributedView& grid, const TaskSetup& setup, std::vector<Index> owners)
    : grid_(grid),
      setup_(setup),
      owners_(std::move(owners)),
      is_changed_(tiling_.size()),
      data_(tiling_.size()) {
  if (ranks_.several()) take_in();
}

// Only for an owned tile. One that lies mostly in another block would touch memory that is not there yet.
bool TileStore::lies_in_place(Index tile) const {
  const Rect bounds = tiling_.bounds(tile);
  return bounds.clipped(grid_.stored()) == bounds &&
         grid_.block().contains((bounds.top + bounds.bottom) / 2, (bounds.left + bounds.right) / 2);
}

RawView TileStore::cells_of(Index tile) {
  const Rect bounds = tiling_.bounds(tile);
  if (lies_in_place(tile)) return grid_.view().window(bounds);
  return guests_.try_emplace(tile, bounds.extent(), setup_.cell_bytes).first->second.view();
}

void TileStore::take_in() {
  struct Part {
    Index tile, holder;
    Rect cells;
    bool is_blank;
  };
  std::vector<Part> offered;
  tiling_.for_each_touching(grid_.block(), [&](Index tile) {
    const Rect part = tiling_.bounds(tile).clipped(grid_.block());
    if (!owns(tile) || !lies_in_place(tile))
      offered.push_back({tile, ranks_.rank(), part, all_zero(grid_.view().window(part))});
  });
  std::vector<runtime::MessageBuffer> sent;
  std::vector<runtime::MessageBuffer> received;
  for (const auto& [tile, holder, cells, is_blank] : ranks_.concatenate(offered)) {
    if (!owns(tile)) {
      if (holder == ranks_.rank() && !is_blank) sent.push_back({owner(tile), grid_.view().window(cells)});
    } else if (is_blank) {
      // A guest's memory starts as zeros, but ghost cells may hold anything.
      if (lies_in_place(tile)) clear_cells(grid_.view().window(cells));
    } else if (const RawView place = cells_of(tile).window(cells.relative_to(tiling_.bounds(tile)));
               holder == ranks_.rank()) {
      copy_cells(grid_.view().window(cells), place);
    } else {
      received.push_back({holder, place});
    }
  }
  ranks_.exchange(sent, received);
}

TileData& TileStore::data(Index tile) {
  if (data_[tile]) return *data_[tile];
  const TileData::Shape shape{tiling_.bounds(tile), tiling_.reach(), setup_.forms.exchange(),
                              setup_.plan.halo};
  data_[tile] = owns(tile) ? std::make_unique<TileData>(shape, cells_of(tile))
                           : std::make_unique<TileData>(shape, setup_.cell_bytes, remote_sides_.at(tile));
  with_data_.push_back(tile);
  return *data_[tile];
}

bool TileStore::has_blank_edges(Index tile, SideSet sides) {
  if (!lies_in_place(tile) && !guests_.contains(tile)) return true;
  const Rect bounds = tiling_.bounds(tile);
  return std::all_of(kSides.begin(), kSides.end(), [&](Side side) {
    const Rect edge = edge_cells(bounds, side, tiling_.reach(), setup_.forms.exchange(), setup_.plan.halo);
    return !sides[side] || edge.empty() || all_zero(cells_of(tile).window(edge.relative_to(bounds)));
  });
}

void TileStore::restart_rounds() {
  for (const Index tile : with_data_) data_[tile]->restart_rounds(setup_.forms.exchange());
}

void TileStore::mark_changed(Index tile) {
  if (!is_changed_[tile]) changed_.push_back(tile);
  is_changed_[tile] = true;
}

void TileStore::copy_changed_to_grid() {
  std::vector<runtime::MessageBuffer> sent;
  std::vector<runtime::MessageBuffer> received;
  for (const Index tile : ranks_.concatenate(std::exchange(changed_, {}))) {
    is_changed_[tile] = false;
    grid_.blocks().for_each_holder(tiling_.bounds(tile), [&](Index holder, Rect part) {
      if (!owns(tile)) {
        if (holder == ranks_.rank()) received.push_back({owner(tile), grid_.view().window(part)});
        return;
      }
      const RawView cells = cells_of(tile).window(part.relative_to(tiling_.bounds(tile)));
      if (holder != ranks_.rank()) {
        sent.push_back({holder, cells});
      } else if (!lies_in_place(tile)) {
        copy_cells(cells, grid_.view().window(part));
      }
    });
  }
  ranks_.exchange(sent, received);
}

}  // namespace scree::engine
