// A point of the membrane, and the one update that every device must reproduce:
//
//   sum  = (north + west) + (east + south)
//   next = fma(coupling, sum, fma(own, now, -(memory * before)))
//
// Each operation rounds to nearest. A subnormal, going in or coming out, counts as a zero of its sign.
#pragma once

#include <cmath>
#include <limits>

namespace scree::wave {

struct Point {
  double now = 0;
  double before = 0;

  // A point that is held at zero. It is marked by a NaN in `before` and not by a separate mask, so copying a
  // halo also copies the membrane's shape.
  static constexpr Point clamp() { return {0, std::numeric_limits<double>::quiet_NaN()}; }
  bool clamped() const { return std::isnan(before); }
};

struct Weights {
  double own = 0;
  double memory = 1;  // below 1 with damping
  double coupling = 0;
};

}  // namespace scree::wave
