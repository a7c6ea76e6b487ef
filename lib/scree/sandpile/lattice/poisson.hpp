// Poisson's equation on any lattice and domain, by conjugate gradients with a multigrid cycle as the
// preconditioner.
#pragma once

#include "scree/sandpile/domain.hpp"
#include "scree/sandpile/lattice/field.hpp"

namespace scree::sandpile::lattice {

// Solves d u - (the d neighbours of u) = load, with u = 0 on the sink, until u is within about `tolerance`.
// The domain must have a sink.
Field<double> solve_poisson(runtime::Session& session, const Domain& domain, Field<double> load,
                            double tolerance);

}  // namespace scree::sandpile::lattice
