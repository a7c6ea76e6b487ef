// A point of a sheet, and the updates that every device must reproduce. Each operation rounds to nearest. A
// subnormal, going in or coming out, counts as a zero of its sign.
//
//   rest     = fma(own, now, -(memory * before))
//   sum(x)   = (north + west) + (east + south)
//   curve(x) = fma(-4, x, sum(x))
//
// A membrane takes one stage a step:
//
//   next = fma(coupling, sum(now), rest)
//
// A plate and a viscous membrane take two. Each stage reaches one point further.
//
//   z      = fma(viscosity, now - before, now), or now if there is no viscosity
//   moment = curve(z) on a plate, and twice that at a clamped point; z on a membrane
//   next   = fma(coupling, curve(moment), rest)
//
// On a plate's edge, the moment is 0 if it is supported, and 2 z[inward] if it is clamped. If it is free:
//
//   along(x) = fma(-2, x, the sum of its two neighbours on the edge)
//   moment   = (1 - poisson) * along(z), or 0 at a corner
//   twist    = fma(1 + poisson, moment, 2 (1 - poisson) * (z[inward] - z))
//   force    = fma(2, moment[inward] - moment, along(twist))
//   next     = fma(coupling, force, rest + 0)
//
// A corner has a twist for each of its edges. Its force is twice the sum, over both, of the next point's
// twist less its own.
#pragma once

#include <cmath>
#include <limits>

namespace scree::wave {

struct Point {
  double now = 0;
  double before = 0;

  // A point that is held at zero. It is marked by a NaN in `before` and not by a separate mask, so copying a
  // halo also copies the sheet's shape.
  static constexpr Point clamp() { return {0, std::numeric_limits<double>::quiet_NaN()}; }
  bool clamped() const { return std::isnan(before); }
};

// How a sheet is held. A membrane has no slope to hold, so for it the first two are the same.
enum class Edges {
  supported,  // at zero height, and free to turn
  clamped,    // at zero height and zero slope
  free,
};

struct Weights {
  double own = 0;
  double memory = 1;  // below 1 with damping
  double coupling = 0;
  double viscosity = 0;
  bool is_plate = false;
  double poisson = 0;
  Edges edges = Edges::supported;  // clamped, if any point of a plate is

  int stages() const { return is_plate || viscosity != 0 ? 2 : 1; }
};

}  // namespace scree::wave
