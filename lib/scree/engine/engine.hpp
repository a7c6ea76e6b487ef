// Runs a rule over a grid, as rounds of tile tasks. Read rule.hpp, rounds.hpp, stretch.hpp and tile_task.hpp.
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
  // How the grid lies over the ranks, if not in their bands of its rows. It may be the top left of
  // `Bands::grid`.
  std::optional<Bands> bands = {};
};

struct Progress {
  Index steps = 0;
  Index awake_tiles = 0;
  Index tiles = 0;
};

// Called on the caller's thread, about ten times a second.
using Observer = std::function<void(const Progress&)>;

// Called after each task, on any thread, one call at a time. Once it says yes, on any rank, the run ends
// within a few rounds, with every tile at the same step.
using PauseTest = std::function<bool()>;

struct Outcome {
  // Each round counts up to its last step that changed a cell. With ghosts, that makes the exact number of
  // steps before the grid came to rest.
  Index steps = 0;
  bool paused = false;    // neither at rest nor at the limit
  Index steps_taken = 0;  // unless it came to rest: how far the rounds went
};

// The most memory that `run` takes beside the grid, on all ranks together.
double overhead_bytes(const Rule& rule, Extent grid, Index cell_bytes, const Plan& plan,
                      const runtime::Session& session);

// Advances `grid` in place until nothing changes, or up to the step limit.
Outcome run(runtime::Session& session, RawView grid, Rule& rule, const Plan& plan,
            const Observer& observer = {}, const PauseTest& wants_pause = {});

}  // namespace scree::engine
