// A free plate also moves as a whole, which makes no sound. Every rank must make the same calls.
#pragma once

#include "scree/wave/sheet.hpp"

namespace scree::wave {

struct Plane {
  double origin = 0;  // its height at row 0 and column 0
  double down = 0;
  double right = 0;

  double at(Place place) const {
    return origin + down * static_cast<double>(place.row) + right * static_cast<double>(place.column);
  }
};

// The plane with the same centre of mass and the same tilt as the present heights. Zero unless the edges are
// free.
Plane drift_of(const Sheet& sheet);

// Takes that plane from the heights at each time. The starts do this, and the steps bring none back but
// rounding's.
void remove_drift(Sheet& sheet);

}  // namespace scree::wave
