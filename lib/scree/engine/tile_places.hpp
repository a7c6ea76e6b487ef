// Where in a rank each of its tiles runs, and with that, where its cells should lie.
#pragma once

#include <deque>
#include <vector>

#include "scree/engine/tile_store.hpp"

namespace scree::engine {

// It lasts as long as the partition. It pins the rows that go to accelerators, and moves the others to their
// workers' NUMA nodes.
class TilePlaces {
 public:
  TilePlaces(const runtime::Session& session, const DistributedView& grid, const TaskSetup& setup,
             const TileStore& tiles);

  void place(runtime::Task& task, Index tile) const;

 private:
  void deal_to_accelerators(const runtime::Session& session, const TileStore& tiles);
  void deal_to_numa_nodes(const runtime::Session& session, const DistributedView& grid);
  void pin_rows(const DistributedView& grid);

  const TaskSetup& setup_;
  const Tiling& tiling_ = setup_.tiling;
  std::vector<Index> workers_;  // of each tile, if it is bound to an accelerator
  std::vector<Index> nodes_;    // of each row of tiles
  std::deque<runtime::Pinned> pins_;
};

}  // namespace scree::engine
