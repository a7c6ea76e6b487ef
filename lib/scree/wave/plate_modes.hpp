// The modes of a rectangular plate that is free or clamped, which have no formula.
#pragma once

#include <vector>

#include "scree/wave/sheet.hpp"

namespace scree::wave {

struct PlateMode {
  Index m = 0;  // see Mode
  Index n = 0;
  double wave_number = 0;  // in radians a point; the biharmonic's eigenvalue is its fourth power
};

// By the Ritz method, for the continuum: all up to about 12 half-waves along the longer side, but for a free
// plate's three rigid motions.
std::vector<PlateMode> plate_modes(Extent intervals, Edges edges, double poisson);

}  // namespace scree::wave
