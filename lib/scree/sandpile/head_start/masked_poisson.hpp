// Poisson's equation on any domain, by conjugate gradients with a multigrid cycle as the preconditioner.
#pragma once

#include "scree/sandpile/domain.hpp"
#include "scree/sandpile/head_start/poisson.hpp"

namespace scree::sandpile {

// As `solve_poisson`, with u = 0 on the domain's sinks too, until u is within about `tolerance`. A rectangle
// goes to that solver. `load` is used up.
Field solve_poisson_on(runtime::Session& session, const Domain& domain, View<double> load, double tolerance);

}  // namespace scree::sandpile
