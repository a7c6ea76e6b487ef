// The notes that theory gives a rectangle and a disc.
#pragma once

#include <optional>
#include <vector>

#include "scree/wave/sheet.hpp"

namespace scree::wave {

// A rectangle's has m half-waves down the rows and n along the columns. A disc's has m nodal diameters, and n
// nodal circles with the rim.
struct Mode {
  Index m = 0;
  Index n = 0;
  double frequency = 0;  // radians a step
  Index rivals = 0;      // other modes that would fit too, a square's twin (n, m) among them
};

// No mode of a shape cut from this rectangle is lower than its (1, 1).
double rectangle_frequency(Extent intervals, const Medium& medium, Index m, Index n);

class Modes {
 public:
  Modes(Outline outline, Extent intervals, const Medium& medium);

  // The mode nearest to a frequency that was measured to within `tolerance`, if one fits. A rectangle's are
  // exact for the grid. A disc's are the continuum's, so only its longer waves are named.
  std::optional<Mode> identify(double frequency, double tolerance) const;

 private:
  std::vector<Mode> on_rectangle(double low, double high) const;
  std::vector<Mode> on_disc(double frequency, double tolerance) const;

  Outline outline_;
  Extent intervals_;
  Medium medium_;
  std::vector<Mode> bessel_zeros_;
};

}  // namespace scree::wave
