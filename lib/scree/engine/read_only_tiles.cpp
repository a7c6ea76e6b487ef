#include "scree/engine/read_only_tiles.hpp"

namespace scree::engine {

ReadOnlyTiles::ReadOnlyTiles(const DistributedView& grid, const TaskSetup& setup,
                             std::span<const Index> owners)
    : grid_(grid), setup_(setup) {
  const Index rank = grid.ranks().rank();
  const auto [width, height] = grid.extent();
  std::vector<runtime::MessageBuffer> sent;
  std::vector<runtime::MessageBuffer> received;
  for (Index tile = 0; tile < setup.tiling.size(); ++tile) {
    const Index owner = owners.empty() ? 0 : owners[tile];
    const Rect padded = setup.step_of(tile).padded;
    if (padded.clipped(grid.blocks().of(owner)) == padded) continue;
    const RawView copy =
        owner == rank
            ? copies_.try_emplace(tile, padded.extent(), grid.view().cell_bytes()).first->second.view()
            : RawView();
    for (Index top = setup.reach.top; top < setup.reach.bottom; top += height) {
      for (Index left = setup.reach.left; left < setup.reach.right; left += width) {
        const Rect image{left, top, left + width, top + height};
        grid.blocks().for_each_holder(padded.relative_to(image), [&](Index holder, Rect part) {
          const Rect place = part.placed_in(image).relative_to(padded);
          if (owner == rank && holder == rank) {
            copy_cells(grid.view().window(part), copy.window(place));
          } else if (owner == rank) {
            received.push_back({holder, copy.window(place)});
          } else if (holder == rank) {
            sent.push_back({owner, grid.view().window(part)});
          }
        });
      }
    }
  }
  grid.ranks().exchange(sent, received);
}

const runtime::Handle& ReadOnlyTiles::handle_of(Index tile) {
  if (const auto found = handles_.find(tile); found != handles_.end()) return found->second;
  const RawView cells =
      copies_.contains(tile) ? copies_.at(tile).view() : grid_.view().window(setup_.step_of(tile).padded);
  const Index across = setup_.tiling.counts().width;
  return handles_.try_emplace(tile, cells, runtime::Handle::Label{"read_only", tile % across, tile / across})
      .first->second;
}

double read_only_bytes(const TaskSetup& setup) {
  if (setup.forms.read_only == nullptr) return 0;
  const DistributedView& grid = *setup.forms.read_only->grid;
  double cells = 0;
  for (Index tile = 0; tile < setup.tiling.size(); ++tile) {
    const Rect padded = setup.step_of(tile).padded;
    const Rect block =
        grid.blocks().of(grid.blocks().holder(setup.tiling.bounds(tile).top, setup.tiling.bounds(tile).left));
    if (padded.clipped(block) != padded) cells += static_cast<double>(padded.extent().cells());
  }
  return cells * static_cast<double>(grid.view().cell_bytes());
}

}  // namespace scree::engine
