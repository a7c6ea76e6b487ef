// A sheet's masses and stiffness. Its potential energy is c / 2 times the weighted sum of its strains'
// squares, and the kernels' steps are that energy's.
#pragma once

#include <initializer_list>

#include "scree/wave/sheet.hpp"

namespace scree::wave {

// An edge point stands for half as much of the sheet, and a corner for a quarter.
inline double mass_at(Place place, Extent intervals) {
  return (place.row == 0 || place.row == intervals.height ? 0.5 : 1) *
         (place.column == 0 || place.column == intervals.width ? 0.5 : 1);
}

// A strain is the sum of its terms: each a factor times the height of a point nearby, or 0 if that is
// clamped.
struct Term {
  Index down = 0;
  Index right = 0;
  double factor = 0;
};
using Strain = std::initializer_list<Term>;

// Calls `take(weight, Strain)` for the strains that belong to one of this rank's points.
template <class Take>
void for_each_strain(const Sheet& sheet, const Medium& medium, Place place, const Take& take) {
  const auto inward = [](Index index, Index last) -> Index {
    return index == 0 ? 1 : index == last ? -1 : 0;
  };
  const Index down = inward(place.row, sheet.intervals().height);
  const Index right = inward(place.column, sheet.intervals().width);
  const bool is_inner = down == 0 && right == 0;
  const bool is_side = (down == 0) != (right == 0);
  const Strain laplacian{{0, 0, -4}, {-1, 0, 1}, {1, 0, 1}, {0, -1, 1}, {0, 1, 1}};
  const double poisson = medium.poisson;

  if (!medium.is_plate) {
    if (place.row > 0) take(1.0, Strain{{0, 0, 1}, {-1, 0, -1}});
    if (place.column > 0) take(1.0, Strain{{0, 0, 1}, {0, -1, -1}});
  } else if (sheet.edges() != Edges::free) {
    if (is_inner) take(sheet.points()(place.row, place.column).clamped() ? 2.0 : 1.0, laplacian);
    if (is_side && sheet.edges() == Edges::clamped) take(2.0, Strain{{down, right, 1}});
  } else {
    if (is_inner) {
      take((1 + poisson) / 2, laplacian);
      take((1 - poisson) / 2, Strain{{-1, 0, 1}, {1, 0, 1}, {0, -1, -1}, {0, 1, -1}});
    }
    // A free edge bends across itself in whatever way costs least.
    if (is_side) take((1 - poisson * poisson) / 2, Strain{{0, 0, -2}, {right, down, 1}, {-right, -down, 1}});
    if (place.row > 0 && place.column > 0)
      take(2 * (1 - poisson), Strain{{0, 0, 1}, {-1, 0, -1}, {0, -1, -1}, {-1, -1, 1}});
  }
}

}  // namespace scree::wave
