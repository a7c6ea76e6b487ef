// Steps a sheet forward in time.
#pragma once

#include <vector>

#include "scree/engine/hooks.hpp"
#include "scree/wave/plan.hpp"
#include "scree/wave/probes.hpp"
#include "scree/wave/sheet.hpp"

namespace scree::wave {

enum class Solver {
  tuned,   // tile tasks; the same bits whatever the settings, workers, scheduler and instruction set
  plain,   // the reference loop, on the caller's thread; differs by rounding
  openmp,  // the tuned kernel and its bits, in a parallel loop over the tiles
};

struct Options {
  Medium medium = {};
  Index steps = 0;
  Solver solver = Solver::tuned;
  Settings settings = {};

  std::vector<Place> probes = {};
  Listener listener = {};

  // Called with the sheet up to date: at step 0, at each multiple of the interval, and at the last step.
  std::optional<Index> snapshot_interval = {};
  std::function<void(Index step)> snapshot = {};

  // Called on the caller's thread, up to about ten times a second.
  std::function<void(Index step)> progress = {};

  engine::Hooks watch = {};
  std::optional<Index> threads = {};  // for the OpenMP solver; else OMP_NUM_THREADS

  // Called once before the steps, with a rough guess at the seconds that they will take.
  std::function<void(double seconds)> forecast = {};
};

struct Solved {
  Plan plan;
  Index busy_workers = 1;
  double updates = 0;  // steps taken here, times points within held edges
  double seconds = 0;  // of stepping alone
};

// As `run`, for a sheet that has been set going, and with no recording.
Solved solve(runtime::Session& session, Sheet& sheet, const Options& options);

// Core cycles for one point and one step, over all busy workers.
double cycles_per_point(const Solved& solved);

}  // namespace scree::wave
