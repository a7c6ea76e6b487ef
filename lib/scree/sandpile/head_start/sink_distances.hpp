// How far cells lie from the nearest sink, in steps along rows and columns.
#pragma once

#include "scree/geometry/grid.hpp"
#include "scree/sandpile/domain.hpp"

namespace scree::sandpile {

class SinkDistances {
 public:
  // Good for `region`. Any distance above `farthest` may be given as another that is above it.
  SinkDistances(const Domain& domain, Extent cells, Rect region, Index farthest);

  // From that cell along its row. Null for a rectangle, where there is nothing to look up.
  const std::uint16_t* from(Index row, Index column) const {
    return region_.empty() ? nullptr : &distances_.view()(row - region_.top, column - region_.left);
  }

  static constexpr Index kFarthest = UINT16_MAX - 2;

 private:
  Rect region_;
  Grid<std::uint16_t> distances_;
};

}  // namespace scree::sandpile
