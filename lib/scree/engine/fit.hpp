// How a rule and a plan fit a session: what its tasks can run on, and the memory that they take.
#pragma once

#include "scree/engine/engine.hpp"

namespace scree::engine {

struct Fit {
  Fit(const runtime::Session& session, const Rule& rule, const Tiling& tiling, Margins halo,
      Index cell_bytes);

  // Builds the rule's kernel, and gives up the accelerators if they can't run it.
  void prepare_accelerators(runtime::Session& session, const Rule& rule, Index cell_bytes);

  // A lone tile has few tasks, and gains nothing by it. Devices and teams need the plain cells.
  bool keeps_resident() const { return several_tiles && !uses.accelerators && !uses.teams; }

  bool several_tiles;
  Extent largest_padded;
  runtime::Implementations uses;
  Index scratch_bytes;  // for each worker
};

}  // namespace scree::engine
