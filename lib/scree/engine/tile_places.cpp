#include "scree/engine/tile_places.hpp"

#include "scree/runtime/numa.hpp"

namespace scree::engine {
namespace {

using runtime::Placement;

// All the memory from the first of those rows to the last that this rank has.
std::span<std::byte> memory_of_rows(const DistributedView& grid, Index top, Index bottom) {
  const Rect rows = Rect{0, top, grid.extent().width, bottom}.clipped(grid.stored());
  if (rows.empty()) return {};
  const RawView cells = grid.view().window(rows);
  return {cells.row(0), cells.row(rows.height() - 1) + cells.row_bytes()};
}

}  // namespace

TilePlaces::TilePlaces(const runtime::Session& session, const DistributedView& grid, const TaskSetup& setup,
                       const TileStore& tiles)
    : setup_(setup) {
  if (setup.uses.accelerators) pin_rows(grid);
  if (setup.uses.accelerators && !session.scheduler_was_chosen()) deal_to_accelerators(session, tiles);
  // A lazy run's work moves about, so its workers must be free to follow it.
  if (!setup.plan.lazy && session.numa().count() > 1 && !session.scheduler_was_chosen())
    deal_to_numa_nodes(session, grid);
}

// Each gets whole rows if it can. A border that runs down the grid would move more, since a neighbour fetches
// a whole north or south edge for its corner.
void TilePlaces::deal_to_accelerators(const runtime::Session& session, const TileStore& tiles) {
  std::vector<Index> accelerators;
  for (Index worker = 0; worker < session.workers(); ++worker) {
    if (session.memory_of(worker) != 0) accelerators.push_back(worker);
  }
  const auto cells_of = [&](Index tile) {
    const bool is_theirs =
        tiles.owns(tile) && !setup_.is_left_out(tile) && setup_.placement_of(tile) == Placement::accelerators;
    return is_theirs ? static_cast<double>(tiling_.bounds(tile).extent().cells()) : 0;
  };
  std::vector<double> cells(tiling_.size());
  for (Index tile = 0; tile < tiling_.size(); ++tile) cells[tile] = cells_of(tile);
  workers_ = partition_sequence(cells, std::vector<double>(accelerators.size()));
  for (Index& worker : workers_) worker = accelerators[worker];
}

// A page holds parts of whole rows, so only whole rows of tiles can have a node of their own.
void TilePlaces::deal_to_numa_nodes(const runtime::Session& session, const DistributedView& grid) {
  const auto [across, down] = tiling_.counts();
  std::vector<Index> rows;
  for (Index row = 0; row < down; ++row) {
    const Rect first = tiling_.bounds(row * across);
    const Index middle = (first.top + first.bottom) / 2;
    if (grid.block().top <= middle && middle < grid.block().bottom &&
        setup_.placement_of(row * across) == Placement::cpu)
      rows.push_back(row);
  }
  const runtime::NumaNodes& numa = session.numa();
  if (rows.empty() || std::ssize(rows) % numa.count() != 0) return;
  nodes_.assign(down, -1);
  for (Index i = 0; i < std::ssize(rows); ++i) {
    const Rect first = tiling_.bounds(rows[i] * across);
    numa.place(memory_of_rows(grid, first.top, first.bottom),
               nodes_[rows[i]] = numa.node_of(i, std::ssize(rows)));
  }
}

void TilePlaces::pin_rows(const DistributedView& grid) {
  constexpr std::size_t kLeastBytes = 4 << 20;
  const Index across = tiling_.counts().width;
  for (Index tile = 0; tile < tiling_.size(); tile += across) {
    const Index first = tile;
    while (tile < tiling_.size() && setup_.placement_of(tile) != Placement::cpu) tile += across;
    if (tile == first) continue;
    const auto memory = memory_of_rows(grid, tiling_.bounds(first).top, tiling_.bounds(tile - across).bottom);
    if (memory.size() >= kLeastBytes) pins_.emplace_back(memory);
  }
}

void TilePlaces::place(runtime::Task& task, Index tile) const {
  task.placement = setup_.placement_of(tile);
  if (task.placement == Placement::accelerators && !workers_.empty()) task.worker = workers_[tile];
  if (const Index row = tile / tiling_.counts().width; !nodes_.empty() && nodes_[row] >= 0)
    task.numa_node = nodes_[row];
}

}  // namespace scree::engine
