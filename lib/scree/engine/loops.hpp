// The comparison for the task graph: plain loops over the same tiles and kernels, with a barrier after each.
#pragma once

#include "scree/engine/engine.hpp"

namespace scree::engine {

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

// As `run`, on one rank's CPU cores and with fixed edges. Tiles with overflow zones go by four colours, so a
// zone can be at most half a tile deep. Throws InputError for a parallel loop in a build without OpenMP.
Outcome run_loops(runtime::Session& session, RawView grid, Rule& rule, const Plan& plan, const Loop& loop,
                  const Observer& observer = {}, const PauseTest& wants_pause = {});

}  // namespace scree::engine
