// The rows of a multigrid cycle for 4 u - (the four neighbours of u) = load, with u = 0 on the boundary.
//
// Point j of a coarse level lies on point 2 j + 1 of the finer one. So that any size can be halved, the last
// point of a row or column may lie less than a whole step from the boundary, or from a mirror.
#pragma once

#include "scree/geometry/view.hpp"

namespace scree::sandpile {

struct MultigridAxis {
  Index points = 0;
  double gap = 1;  // after the last point, in steps
  bool mirror = false;

  MultigridAxis halved() const { return {points / 2, (static_cast<double>(points % 2) + gap) / 2, mirror}; }
};

inline constexpr double kDensityUnits = 4096;  // in a grain

// The finest load is worked out as it is needed, which saves its memory: sign * sand + fill - density.
struct SandLoad {
  RawView sand = {};  // or none. Cells of 8 bytes are signed
  double sign = 1;
  double fill = 0;
  View<std::int16_t> density = {};  // or none
};

// The finest level has u in doubles, and `sand`. The others have u in floats, and `load`.
struct MultigridLevel {
  RawView u;
  SandLoad sand;
  View<float> load;
  MultigridAxis columns, rows;
  bool diagonal = false;  // see Fold
};

// In all of these, `cells` is part of one row, and none of it lies below a diagonal.

void sand_load_row(const SandLoad& load, Rect cells, double* values) noexcept;

// Solves for the points whose row + column has the parity of `colour`.
void relax_row(const MultigridLevel& level, Rect cells, Index colour) noexcept;

// Adds the coarse level's u, interpolated.
void interpolate_row(const MultigridLevel& coarse, const MultigridLevel& fine, Rect cells) noexcept;

// Sets those cells of the coarse load from the fine residual, or from the fine load if u is zero. Returns the
// largest residual that it met.
double restrict_row(const MultigridLevel& fine, bool u_is_zero, View<float> coarse_load, Rect cells) noexcept;

}  // namespace scree::sandpile
