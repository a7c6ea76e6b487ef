// How far cells lie from the nearest sink, in steps along rows and columns.
#pragma once

#include "scree/geometry/grid.hpp"
#include "scree/sandpile/domain.hpp"

namespace scree::sandpile {

class ShoreDistances {
 public:
  // Good for `rows`. Any distance above `farthest` may be given as another that is above it.
  ShoreDistances(const Domain& domain, Extent cells, Rect rows, Index farthest);

  // Null for a rectangle, where there is nothing to look up.
  const std::uint16_t* row(Index index) const {
    return rows_.empty() ? nullptr : distances_.view().row(index - rows_.top);
  }

  static constexpr Index kFarthest = UINT16_MAX - 2;

 private:
  Rect rows_;
  Grid<std::uint16_t> distances_;
};

}  // namespace scree::sandpile
