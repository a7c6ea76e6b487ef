// Runs a rule over a grid, as rounds of tile tasks. Read rule.hpp, then rounds.hpp, then tile_task.hpp.
#pragma once

#include <functional>
#include <optional>

#include "scree/engine/rule.hpp"
#include "scree/geometry/tiling.hpp"
#include "scree/runtime/session.hpp"

namespace scree::engine {

struct Plan {
  Extent tile;
  Index depth = 1;   // steps a task
  Margins halo = 1;  // cells; at most a tile. Ghosts must cover all that `depth` steps can reach
  std::optional<Index> step_limit;
  bool lazy = true;        // otherwise every tile gets a task in every round
  Periodic periodic = {};  // for ghosts only
};

struct Progress {
  Index steps = 0;
  Index awake_tiles = 0;
  Index tiles = 0;
};

// Called on the caller's thread, about ten times a second.
using Observer = std::function<void(const Progress&)>;

struct Outcome {
  // Each round counts up to its last step that changed a cell. With ghosts, that makes the exact number of
  // steps before the grid came to rest.
  Index steps = 0;
};

// The most memory that `run` takes beside the grid.
double overhead_bytes(const Rule& rule, Extent grid, Index cell_bytes, const Plan& plan,
                      const runtime::Session& session);

// Advances `grid` in place until nothing changes, or up to the step limit.
Outcome run(runtime::Session& session, RawView grid, Rule& rule, const Plan& plan,
            const Observer& observer = {});

}  // namespace scree::engine
