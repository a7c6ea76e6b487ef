// Poisson's equation on any domain, by conjugate gradients with a multigrid cycle as the preconditioner.
#pragma once

#include "scree/engine/distributed_grid.hpp"
#include "scree/sandpile/domain.hpp"

namespace scree::sandpile {

using Load = engine::DistributedGridOf<double>;

// Real values inside a ring of zeros.
class Field : public engine::DistributedGridOf<double> {
 public:
  explicit Field(Extent extent, const engine::Layout& layout = {})
      : engine::DistributedGridOf<double>(extent, {layout.ranks, layout.rank_grid, 1}) {}
};

// As `solve_poisson`, with u = 0 on the domain's sinks too, until u is within about `tolerance`. `load` is
// used up.
Field solve_masked_poisson(runtime::Session& session, const Domain& domain, View<double> load,
                           double tolerance);

}  // namespace scree::sandpile
