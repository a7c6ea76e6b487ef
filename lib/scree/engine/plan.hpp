// How a simulation is cut into tasks, and what it reports.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "scree/geometry/boundary.hpp"
#include "scree/geometry/ownership.hpp"
#include "scree/runtime/devices.hpp"

namespace scree::engine {

// How a rank's cores and accelerators share its tiles. One size can't suit both, so rows of tall tiles may go
// to the accelerators, and rows of short ones to the cores.
struct Sharing {
  struct Row {
    Index height = 0;
    runtime::Placement placement = runtime::Placement::anywhere;

    bool operator==(const Row&) const = default;
  };

  runtime::Placement placement = runtime::Placement::anywhere;  // of all tiles, unless there are rows
  std::vector<Row> rows = {};  // from the top, in place of the tile's height; none is lower than the halo
  double core_rate = 0;        // updates a second, if that was measured

  bool operator==(const Sharing&) const = default;
};

struct Plan {
  Extent tile;
  Index depth = 1;   // steps a task
  Margins halo = 1;  // cells; at most a tile. Ghosts must cover all that `depth` steps can reach
  std::optional<Index> step_limit = {};  // for the caller: a Simulation takes the steps that it is asked for
  bool lazy = true;                      // otherwise every tile gets a task in every round

  // Only 0.2.0's `run` reads these two.
  Periodic periodic = {};
  std::optional<Bands> bands = {};

  BoundaryKinds boundaries = {};  // all fixed, if the halos are overflow zones
  // A call of up to this many steps is over before a worker would wake, so it runs on the calling thread.
  Index caller_steps = 0;
  // The grid is its own transpose, so the tiles below its diagonal are left out, and go out of date. It takes
  // a symmetric kernel, square tiles and one rank.
  bool diagonal = false;
  Sharing sharing = {};
  // With ghosts: no tile ever rests. Ranks then need not hear what a task did, only wait for its edges.
  bool always_active = false;
  Index rounds_at_once = 2;  // up to Rounds::kMostAtOnce
};

inline Tiling tiling_of(Extent grid, const Plan& plan) {
  if (plan.sharing.rows.empty()) return {grid, plan.tile, periodic_axes(plan.boundaries)};
  std::vector<Index> heights;
  for (const Sharing::Row& row : plan.sharing.rows) heights.push_back(row.height);
  return {grid, plan.tile.width, heights, periodic_axes(plan.boundaries)};
}

// In place of the task graph, for comparison: plain loops over the same tiles, with a barrier after each.
struct Loop {
  enum class Kind {
    serial,
    parallel_for,  // collapsed over the rows and columns of tiles, by OMP_SCHEDULE
    taskloop,
  };
  Kind kind = Kind::serial;
  std::optional<Index> threads = {};  // else OMP_NUM_THREADS, else one a core

  Index team_size() const;
};

struct Progress {
  Index steps = 0;
  Index awake_tiles = 0;
  Index tiles = 0;
};

// Called on the caller's thread, about ten times a second.
using ProgressCallback = std::function<void(const Progress&)>;

// Called after each task, on any thread, one call at a time. Once it says yes, on any rank, the steps end
// within a few rounds, with every tile at the same step.
using PauseTest = std::function<bool()>;

struct Controls {
  ProgressCallback progress = {};
  PauseTest wants_pause = {};
};

// Of one call.
struct Outcome {
  // Each round counts up to its last step that changed a cell. With ghosts, that makes the exact number of
  // steps before the grid came to rest.
  Index steps = 0;
  bool paused = false;    // neither at rest nor through all the steps
  Index steps_taken = 0;  // unless it came to rest: how far the rounds went
};

}  // namespace scree::engine
