// The read-only cells of this rank's padded tiles.
#pragma once

#include <map>

#include "scree/engine/distributed_grid.hpp"
#include "scree/engine/task_setup.hpp"

namespace scree::engine {

// A padded tile that lies within this rank's block is read where it is. Any other gets a copy.
class ReadOnlyTiles {
 public:
  // Every rank must call this. No owners means that this rank is alone.
  ReadOnlyTiles(const DistributedView& grid, const TaskSetup& setup, std::span<const Index> owners);

  // Of an owned tile.
  const runtime::Handle& handle_of(Index tile);

 private:
  const DistributedView& grid_;
  const TaskSetup& setup_;
  std::map<Index, RawGrid> copies_;
  std::map<Index, runtime::Handle> handles_;
};

// The most that the copies take, on all ranks together.
double read_only_bytes(const TaskSetup& setup);

}  // namespace scree::engine
