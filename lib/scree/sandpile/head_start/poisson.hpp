// Poisson's equation on any rectangle, by full multigrid on all workers.
#pragma once

#include "scree/engine/distributed_grid.hpp"

namespace scree::sandpile {

using Load = engine::DistributedGridOf<double>;

// Real values inside a ring of zeros.
class Field : public engine::DistributedGridOf<double> {
 public:
  Field() = default;
  explicit Field(Extent extent, const engine::Layout& layout = {})
      : engine::DistributedGridOf<double>(extent, {layout.ranks, layout.rank_grid, 1}) {}
};

// The cells that a rank sweeps in a multigrid pass: its block, and so many ghosts that the errors from where
// it stops don't reach the block. It starts on an even column, and ends on one or with the grid.
Rect swept_cells(const engine::DistributedView& level, Index ghosts);

// In grains: smaller than what rounding a guess adds anyway.
inline constexpr double kGuessTolerance = 0.25;

// Solves 4 u - (the four neighbours of u) = load, with u = 0 all round, until no residual is above
// `tolerance` or rounding stops them from falling.
Field solve_poisson(runtime::Session& session, View<double> load, double tolerance);

}  // namespace scree::sandpile
