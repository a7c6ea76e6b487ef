// One random run of each model, against its plain reference. Every rank draws the same, and checks its own
// block.
#pragma once

#include <filesystem>

#include "scree/runtime/session.hpp"
#include "tests/support/random.hpp"

namespace scree::test {

struct Trial {
  runtime::Session& session;
  Random& random;
  std::filesystem::path checkpoint;  // the same on every rank
  std::string description = {};
};

// Each returns whether this rank's part is right.
bool sandpile_trial(Trial& trial);
bool head_start_trial(Trial& trial);
bool stencil_trial(Trial& trial);
bool wave_trial(Trial& trial);
bool percolation_trial(Trial& trial);
bool lattice_trial(Trial& trial);
bool lattice_head_start_trial(Trial& trial);
bool torus_trial(Trial& trial);
// One task fails, and every rank must hear why.
bool failure_trial(Trial& trial);

}  // namespace scree::test
