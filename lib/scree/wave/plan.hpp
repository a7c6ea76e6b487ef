// What the wave's kernel tells the planner.
#pragma once

#include <optional>

#include "scree/engine/plan.hpp"
#include "scree/geometry/rect.hpp"
#include "scree/runtime/session.hpp"
#include "scree/wave/medium.hpp"

namespace scree::wave {

// These change the time, never the result.
struct Settings {
  std::optional<Index> tile_width = {};
  std::optional<Index> tile_height = {};
  std::optional<Index> depth = {};  // cut down to what the tiles allow
};

struct Plan {
  Extent tile;
  Index depth = 1;  // steps a task
  Index trip = 1;   // steps in one pass through memory; below `depth` only for a lone tile
  engine::Sharing sharing = {};
  double step_seconds = 0;  // roughly
};

struct Job {
  Extent points;
  Index steps = 0;
  Index probes = 0;
  bool masked = false;
  Index ranks = 1;
  std::optional<Extent> rank_grid = {};  // else the usual one for that many
  Weights weights = weights_of({});      // which kernel runs
};

Plan make_plan(const Job& job, const Settings& settings, Index workers, Index l2_bytes);
// For a session's workers of all kinds. Every rank must call this.
Plan make_plan(const Job& job, const Settings& settings, const runtime::Session& session);

}  // namespace scree::wave
