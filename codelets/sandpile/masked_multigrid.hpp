// The rows of a symmetric multigrid cycle for (4 + leak) u - (the four neighbours of u) = load, with u = 0 on
// sinks of any shape.
//
// Point j of a coarse level lies on point 2 j + 1 of the finer one, and is a sink if that is. The sinks that
// fall between coarse points become leaks, which put a straight wall exactly where it was.
#pragma once

#include "scree/geometry/view.hpp"

namespace scree::sandpile {

// A ring of zeros round `u` and `gain` can be read.
struct MaskedLevel {
  View<double> u;
  View<double> load;
  View<float> gain;  // 1 / (4 + leak), or 0 for a sink
};

void coarsen_gain_row(const MaskedLevel& fine, const MaskedLevel& coarse, Index coarse_row) noexcept;

// Solves for the points of one row whose row + column has the parity of `colour`.
void relax_masked_row(const MaskedLevel& level, Index row, Index colour) noexcept;
// The same for colour 0, as if u were zero.
void start_masked_row(const MaskedLevel& level, Index row) noexcept;

// Sets one row of the coarse load from the fine residual, after that start and one relaxation of colour 1.
void restrict_masked_row(const MaskedLevel& fine, const MaskedLevel& coarse, Index coarse_row) noexcept;
// Its transpose: adds the coarse u to colour 0 of one row.
void interpolate_masked_row(const MaskedLevel& coarse, const MaskedLevel& fine, Index row) noexcept;

}  // namespace scree::sandpile
