// The notes that theory gives a rectangle and a disc.
#pragma once

#include <optional>
#include <vector>

#include "scree/wave/sheet.hpp"

namespace scree::wave {

// A rectangle's has m half-waves down the rows and n along the columns. A disc's has m nodal diameters, and n
// nodal circles with the rim. A free plate's has m and n nodal lines.
struct Mode {
  Index m = 0;
  Index n = 0;
  double frequency = 0;  // radians a step
  Index rivals = 0;      // other modes that would fit too, a square's twin (n, m) among them
};

// With supported edges. No mode of a shape cut from this rectangle is lower than its (1, 1).
double rectangle_frequency(Extent intervals, const Medium& medium, Index m, Index n);

class Modes {
 public:
  Modes(Outline outline, Extent intervals, const Medium& medium, Edges edges = Edges::supported);

  // The mode nearest to a frequency that was measured to within `tolerance`, if one fits. A supported
  // rectangle's are exact for the grid. Others are the continuum's, so only their longer waves are named.
  std::optional<Mode> identify(double frequency, double tolerance) const;

 private:
  // A mode, and the frequency that the grid is expected to give it.
  struct Expected {
    Mode mode;
    double on_grid = 0;
    double error = 0;
  };

  void add_disc_modes();
  void add_plate_modes(Edges edges);
  std::vector<Expected> on_rectangle(double low, double high) const;

  Extent intervals_;
  Medium medium_;
  bool has_formula_;
  std::vector<Expected> listed_;
};

}  // namespace scree::wave
