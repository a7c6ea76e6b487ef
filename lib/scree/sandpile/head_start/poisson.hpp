// Poisson's equation on any folded rectangle, by full multigrid on all workers.
#pragma once

#include "codelets/sandpile/fold.hpp"
#include "codelets/sandpile/multigrid.hpp"
#include "scree/engine/distributed_grid.hpp"

namespace scree::sandpile {

// In grains: smaller than what rounding a guess adds anyway.
inline constexpr double kGuessTolerance = 0.25;

// Solves 4 u - (the four neighbours of u) = load, with u = 0 round the whole grid, until no residual is above
// `tolerance` or rounding stops them from falling. `u` holds doubles, and zeros at first.
void solve_poisson(runtime::Session& session, const Fold& fold, const SandLoad& load,
                   const engine::DistributedView& u, double tolerance);

}  // namespace scree::sandpile
