#include "scree/wave/drift.hpp"

#include "scree/wave/strains.hpp"

namespace scree::wave {
namespace {

double from_middle(Index index, Index intervals) { return static_cast<double>(2 * index - intervals) / 2; }

// The sum of mass times squared distance from the middle, along one axis.
double inertia_along(Index intervals) {
  const auto length = static_cast<double>(intervals);
  return length * (length * length + 2) / 12;
}

Plane plane_through(const Sheet& sheet, double Point::*time) {
  const Extent intervals = sheet.intervals();
  const View<Point> points = sheet.points();
  struct Moments {
    double total = 0;
    double right = 0;
  };
  const auto rows = sheet.grid().fold_rows<Moments>([&](Moments& moments, Rect part) {
    for (Index column = part.left; column < part.right; ++column) {
      const double weighted = mass_at({part.top, column}, intervals) * points(part.top, column).*time;
      moments.total += weighted;
      moments.right += weighted * from_middle(column, intervals.width);
    }
  });
  Plane plane;
  for (Index row = 0; row < std::ssize(rows); ++row) {
    plane.origin += rows[row].total;
    plane.down += rows[row].total * from_middle(row, intervals.height);
    plane.right += rows[row].right;
  }
  const auto width = static_cast<double>(intervals.width);
  const auto height = static_cast<double>(intervals.height);
  plane.down /= width * inertia_along(intervals.height);
  plane.right /= height * inertia_along(intervals.width);
  plane.origin = plane.origin / (width * height) - (plane.down * height + plane.right * width) / 2;
  return plane;
}

}  // namespace

Plane drift_of(const Sheet& sheet) {
  return sheet.edges() == Edges::free ? plane_through(sheet, &Point::now) : Plane{};
}

void remove_drift(Sheet& sheet) {
  if (sheet.edges() != Edges::free) return;
  const View<Point> points = sheet.points();
  for (double Point::*time : {&Point::now, &Point::before}) {
    const Plane plane = plane_through(sheet, time);
    sheet.for_each_point(points.bounds(), [&](Place place) {
      double& height = points(place.row, place.column).*time;
      height -= plane.at(place);
      if (!std::isnormal(height)) height = 0;
    });
  }
}

}  // namespace scree::wave
