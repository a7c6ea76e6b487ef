// All that a wave's checkpoint holds. docs/checkpoints.md lists the arrays.
#pragma once

#include "scree/engine/checkpointer.hpp"
#include "scree/wave/recording.hpp"
#include "scree/wave/sheet.hpp"

namespace scree::wave {

struct State {
  engine::DistributedView points;
  Index step = 0;
  std::optional<Place> probe = {};  // one that the run chose itself, unless it is the usual one
  bool records = false;
  std::optional<Recording> samples = {};  // on the first rank

  void transfer(engine::Archive& archive);
};

}  // namespace scree::wave
