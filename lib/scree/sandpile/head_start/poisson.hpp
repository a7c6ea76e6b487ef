// Poisson's equation on any rectangle, by full multigrid on all workers.
#pragma once

#include "scree/geometry/grid.hpp"
#include "scree/runtime/session.hpp"

namespace scree::sandpile {

// Real values inside a ring of zeros.
class Field {
 public:
  Field() = default;
  explicit Field(Extent extent) : ringed_({extent.width + 2, extent.height + 2}) {}

  View<double> view() const { return ringed_.view().window(Rect::of(ringed_.extent()).grown(-1)); }

 private:
  Grid<double> ringed_;
};

// In grains: smaller than what rounding a guess adds anyway.
inline constexpr double kGuessTolerance = 0.25;

// Solves 4 u - (the four neighbours of u) = load, with u = 0 all round, until no residual is above
// `tolerance` or rounding stops them from falling.
Field solve_poisson(runtime::Session& session, View<double> load, double tolerance);

}  // namespace scree::sandpile
