#include "scree/wave/sheet.hpp"
#include "scree/wave/strains.hpp"

namespace scree::wave {

double energy(const Sheet& sheet, const Medium& medium) {
  check(sheet, medium);
  const View<Point> points = sheet.points();
  const auto point_at = [points](Index row, Index column) {
    return points(row, column).clamped() ? Point{} : points(row, column);
  };
  struct Sums {
    double motion = 0;
    double strain = 0;
  };
  sheet.grid().fill_ghosts(1);
  const auto add = [&](Sums& sums, Rect part) {
    for (Place place{part.top, part.left}; place.column < part.right; ++place.column) {
      const Point here = point_at(place.row, place.column);
      sums.motion += mass_at(place, sheet.intervals()) * (here.now - here.before) * (here.now - here.before);
      double strains = 0;
      for_each_strain(sheet, medium, place, [&](double weight, Strain terms) {
        Point strain;
        for (const auto [down, right, factor] : terms) {
          const Point point = point_at(place.row + down, place.column + right);
          strain = {strain.now + factor * point.now, strain.before + factor * point.before};
        }
        strains += weight * strain.now * strain.before;
      });
      sums.strain += strains;
    }
  };
  double total = 0;
  for (const auto [motion, strain] : sheet.grid().fold_rows<Sums>(add))
    total += (motion + medium.c * strain) / 2;
  return total;
}

}  // namespace scree::wave
