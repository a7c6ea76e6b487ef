#pragma once

#include "scree/wave/solve.hpp"

namespace scree::wave {

// The plain solver, without snapshots. The listener and the progress must be set.
void run_plain(Sheet& sheet, const Options& options);

}  // namespace scree::wave
