// The rows of a multigrid cycle for 4 u - (the four neighbours of u) = load, with u = 0 on the boundary.
//
// Point j of a coarse level lies on point 2 j + 1 of the finer one. So that any size can be halved, the last
// point of a row or column may lie less than a whole step from the boundary.
#pragma once

#include "scree/geometry/view.hpp"

namespace scree::sandpile {

struct MultigridLevel {
  View<double> u;  // a ring of zeros round it can be read
  View<double> load;
  double last_column_gap = 1;  // in steps, from 0 to 1
  double last_row_gap = 1;
};

// The gap of the next coarser level.
constexpr double halved_gap(Index points, double gap) { return (static_cast<double>(points % 2) + gap) / 2; }

// Solves for the points of one row whose row + column has the parity of `colour`.
void relax_row(const MultigridLevel& level, Index row, Index colour) noexcept;

// Adds the coarse level's u, interpolated, to one row.
void interpolate_row(const MultigridLevel& coarse, const MultigridLevel& fine, Index row) noexcept;

// Sets one row of the coarse load from the fine load.
void restrict_load_row(const MultigridLevel& fine, const MultigridLevel& coarse, Index coarse_row) noexcept;

// The same from the fine residual, just after colour 1 was relaxed. Returns the largest residual it met.
double restrict_residual_row(const MultigridLevel& fine, const MultigridLevel& coarse,
                             Index coarse_row) noexcept;

}  // namespace scree::sandpile
