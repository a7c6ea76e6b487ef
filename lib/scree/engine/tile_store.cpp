#include "scree/engine/tile_store.hpp"

#include <utility>

#include "scree/runtime/slices.hpp"

namespace scree::engine {
namespace {

// `of_tile` is asked for one tile in the middle of each row.
template <class OfTile>
double sum_over_tiles(const Tiling& tiling, const OfTile& of_tile) {
  const auto [across, down] = tiling.counts();
  double sum = 0;
  for (Index row = 0; row < down; ++row) sum += static_cast<double>(of_tile(row * across + (across - 1) / 2));
  return sum * static_cast<double>(across);
}

double all_edge_bytes(const TaskSetup& setup) {
  return sum_over_tiles(setup.tiling, [&](Index tile) {
    const TileStep step = setup.step_of(tile);
    const Index cells = step.padded.extent().cells() - step.owned.extent().cells();
    return 2 * cells * setup.cell_bytes;
  });
}

double all_resident_bytes(const TaskSetup& setup) {
  return sum_over_tiles(setup.tiling, [&](Index tile) { return setup.resident_bytes(tile); });
}

Index share_of(double bytes, Index ranks) { return static_cast<Index>(std::min(bytes, 0x1p60)) / ranks; }

}  // namespace

double tile_memory_bytes(const TaskSetup& setup) {
  return all_edge_bytes(setup) + all_resident_bytes(setup) + read_only_bytes(setup);
}

TileStore::TileStore(const DistributedView& grid, const DistributedView* read_only, const TaskSetup& setup,
                     std::vector<Index> owners, bool holds_cells)
    : grid_(grid),
      setup_(setup),
      owners_(std::move(owners)),
      holds_cells_(holds_cells),
      edge_memory_(share_of(all_edge_bytes(setup), ranks_.count()), setup.uses.accelerators),
      remote_memory_(share_of(all_edge_bytes(setup), ranks_.count()), setup.uses.accelerators),
      resident_memory_(share_of(all_resident_bytes(setup), ranks_.count()), false),
      neighbours_(tiling_.size()),
      is_changed_(tiling_.size()),
      data_(tiling_.size()) {
  if (ranks_.several()) take_in();
  if (read_only != nullptr) read_only_.emplace(*read_only, setup, owners_);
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
      offered.push_back({tile, ranks_.rank(), part, holds_cells_ && all_zero(grid_.view().window(part))});
  });
  std::vector<runtime::MessageBuffer> sent;
  std::vector<runtime::MessageBuffer> received;
  for (const auto& [tile, holder, cells, is_blank] : ranks_.concatenate(offered)) {
    if (!owns(tile)) {
      if (holder == ranks_.rank() && !is_blank)
        sent.push_back({owner(tile), as_sent(grid_.view().window(cells))});
    } else if (is_blank) {
      // A guest's memory starts as zeros, but ghost cells may hold anything.
      if (lies_in_place(tile)) clear_cells(grid_.view().window(cells));
    } else if (const RawView place = cells_of(tile).window(cells.relative_to(tiling_.bounds(tile)));
               holder == ranks_.rank()) {
      if (holds_cells_) copy_cells(grid_.view().window(cells), place);
    } else {
      received.push_back({holder, as_sent(place)});
    }
  }
  ranks_.exchange(sent, received);
}

TileData& TileStore::make_data(Index tile) {
  const Index across = tiling_.counts().width;
  const TileData::Shape shape{tiling_.bounds(tile), tiling_.reach(), setup_.forms.exchange(),
                              setup_.plan.halo,     tile % across,   tile / across};
  data_[tile] = owns(tile) ? std::make_unique<TileData>(shape, cells_of(tile), edge_memory_)
                           : std::make_unique<TileData>(shape, setup_.cell_bytes, remote_sides_.at(tile),
                                                        remote_memory_);
  with_data_.push_back(tile);
  return *data_[tile];
}

TileData& TileStore::data(Index tile) {
  if (data_[tile]) return *data_[tile];
  TileData& made = make_data(tile);
  if (owns(tile) && holds_cells_) made.fill_edges(tiling_.bounds(tile));
  return made;
}

void TileStore::prepare(runtime::Session& session, std::span<const Index> tiles) {
  constexpr double kBytesWorthSharing = 256 << 10;
  const double share = static_cast<double>(tiles.size()) / static_cast<double>(tiling_.size());
  if (setup_.forms.overflow != nullptr || session.cpu_workers() < 2 ||
      share * all_edge_bytes(setup_) < kBytesWorthSharing)
    return;
  Rect all;
  std::vector<const TileData*> made(tiling_.size());
  for (const Index tile : tiles) {
    if (!owns(tile) || has_data(tile)) continue;
    made[tile] = &make_data(tile);
    all = all.joined(tiling_.bounds(tile));
  }
  runtime::for_each_slice(session, "fill_edges", all, [&](Rect slice) {
    tiling_.for_each_touching(slice, [&](Index tile) {
      if (made[tile] != nullptr) made[tile]->fill_edges(slice);
    });
  });
}

const runtime::Handle* TileStore::resident_of(Index tile) {
  TileData& own = data(tile);
  if (const Index bytes = own.has_resident() ? 0 : setup_.resident_bytes(tile); bytes > 0)
    own.make_resident(bytes, resident_memory_);
  return own.has_resident() ? &own.resident() : nullptr;
}

std::span<const Index> TileStore::neighbours_of(Index tile) {
  if (neighbours_[tile]) return *neighbours_[tile];
  std::vector<Index>& found = neighbours_[tile].emplace();
  const Margins halo = setup_.plan.halo;
  const Index across = std::max(halo.left, halo.right);
  const Index down = std::max(halo.top, halo.bottom);
  tiling_.for_each_image(tiling_.bounds(tile).grown({across, down, across, down}),
                         [&](Index other, Rect /*copy*/) {
                           if (other != tile && owns(other) && !setup_.is_left_out(other))
                             found.push_back(other);
                         });
  return found;
}

bool TileStore::has_blank_edges(Index tile, SideSet sides) {
  if (!holds_cells_) return false;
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
        if (holder == ranks_.rank()) received.push_back({owner(tile), as_sent(grid_.view().window(part))});
        return;
      }
      const RawView cells = cells_of(tile).window(part.relative_to(tiling_.bounds(tile)));
      if (holder != ranks_.rank()) {
        sent.push_back({holder, as_sent(cells)});
      } else if (!lies_in_place(tile) && holds_cells_) {
        copy_cells(cells, grid_.view().window(part));
      }
    });
  }
  ranks_.exchange(sent, received);
}

}  // namespace scree::engine
