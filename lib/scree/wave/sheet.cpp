#include "scree/wave/sheet.hpp"

#include <fmt/format.h>

#include <numeric>
#include <tuple>

#include "scree/geometry/error.hpp"

namespace scree::wave {
namespace {

Extent checked_points(Extent intervals, const runtime::Ranks& ranks) {
  if (std::min(intervals.width, intervals.height) < 2) {
    throw InputError("A sheet needs at least 3 points each way: two edges, and one that moves.");
  }
  const double points =
      (static_cast<double>(intervals.width) + 1) * (static_cast<double>(intervals.height) + 1);
  ranks.require_memory(points * sizeof(Point),
                       fmt::format("A sheet of size {}x{}", intervals.width, intervals.height));
  return {intervals.width + 1, intervals.height + 1};
}

Point as_zeros_if_clamped(Point point) { return point.clamped() ? Point{} : point; }

}  // namespace

Sheet::Sheet(Extent intervals, const runtime::Ranks& ranks)
    : points_(checked_points(intervals, ranks), {ranks}) {}

Sheet Sheet::gathered() const {
  Sheet whole(intervals());
  whole.points_.copy_from(points_);
  whole.outline_ = outline_;
  return whole;
}

bool Sheet::moves(Place place) const {
  const Point* point = points_.find<Point>(place.row, place.column);
  return point != nullptr && points().bounds().grown(-1).contains(place.row, place.column) &&
         !point->clamped();
}

void Sheet::check_holds(Place place, std::string_view what) const {
  if (!points().bounds().contains(place.row, place.column)) {
    throw InputError(
        fmt::format("The {} at {},{} is off the sheet, whose rows go from 0 to {} and columns from 0 to {}.",
                    what, place.row, place.column, intervals().height, intervals().width));
  }
  const bool on_edge = !points().bounds().grown(-1).contains(place.row, place.column);
  if (on_edge ? outline_ != Outline::rectangle : !moves_anywhere(place)) {
    throw InputError(fmt::format("The {} at {},{} is off the sheet: that point is outside its outline.", what,
                                 place.row, place.column));
  }
}

Place Sheet::moving_point_near(double down, double across) const {
  const Place aim{std::lround(down * static_cast<double>(intervals().height)),
                  std::lround(across * static_cast<double>(intervals().width))};
  if (moves_anywhere(aim)) return aim;
  struct Found {
    double distance = HUGE_VAL;
    Place place;
  } nearest;
  for_each_point(points().bounds(), [&](Place place) {
    const double distance = std::pow(place.row - aim.row, 2) + std::pow(place.column - aim.column, 2);
    if (distance < nearest.distance && moves(place)) nearest = {distance, place};
  });
  // Of equals, the first in reading order.
  nearest = ranks().fold(nearest, [](Found a, Found b) {
    return std::tie(b.distance, b.place.row, b.place.column) <
                   std::tie(a.distance, a.place.row, a.place.column)
               ? b
               : a;
  });
  if (nearest.distance == HUGE_VAL)
    throw InputError(
        "No point of the sheet can move: the mask must be bright, or not zero, on the membrane.");
  return nearest.place;
}

void Sheet::clamp(Place place) {
  if (!moves(place)) return;
  points()(place.row, place.column) = Point::clamp();
  outline_ = Outline::other;
}

void Sheet::cut_round() {
  // A staircase rim sounds as if it lay this much beyond the circle that it is cut by.
  constexpr double kRimOffset = 0.35;
  const bool whole = outline_ == Outline::rectangle;
  const Index width = intervals().width;
  const Index height = intervals().height;
  const double radius = static_cast<double>(std::min(width, height)) / 2 - kRimOffset;
  for_each_point(points().bounds(), [&](Place place) {
    if (std::pow(2 * place.row - height, 2) + std::pow(2 * place.column - width, 2) > 4 * radius * radius)
      clamp(place);
  });
  outline_ = whole ? Outline::disc : Outline::other;
}

void Sheet::cut_to_mask(const std::filesystem::path& path, const io::MaskOptions& options) {
  const engine::DistributedGridOf<bool> on_membrane(points().extent(), {ranks()});
  ranks().together([&] {
    if (const Extent mask = io::grid_extent_in(path, options.read); mask != points().extent()) {
      throw InputError(fmt::format("The mask '{}' is {} wide and {} high, but the sheet has {} by {} points.",
                                   path.string(), mask.width, mask.height, points().width(),
                                   points().height()));
    }
    io::read_mask(
        path,
        [&](Index row, Index column) {
          if (bool* live = on_membrane.find<bool>(row, column)) *live = true;
        },
        options.read);
  });
  for_each_point(points().bounds(), [&](Place place) {
    if (on_membrane.view()(place.row, place.column) == options.inverted) clamp(place);
  });
  outline_ = ranks().maximum(outline_);
  moving_point_near(0.5, 0.5);
}

double energy(const Sheet& sheet, const Medium& medium) {
  const View<Point> points = sheet.points();
  struct Sums {
    double motion = 0;
    double tension = 0;
  };
  sheet.grid().fill_ghosts(1);
  const auto add = [&](Sums& sums, Rect part) {
    const Index row = part.top;
    for (Index column = std::max<Index>(1, part.left); row > 0 && column < part.right; ++column) {
      const Point here = as_zeros_if_clamped(points(row, column));
      const Point north = as_zeros_if_clamped(points(row - 1, column));
      const Point west = as_zeros_if_clamped(points(row, column - 1));
      sums.motion += (here.now - here.before) * (here.now - here.before);
      sums.tension += (here.now - north.now) * (here.before - north.before) +
                      (here.now - west.now) * (here.before - west.before);
    }
  };
  double total = 0;
  for (const auto [motion, tension] : sheet.grid().fold_rows<Sums>(add))
    total += (motion + medium.c * tension) / 2;
  return total;
}

double amplitude(const Sheet& sheet) {
  const View<Point> points = sheet.points();
  double largest = 0;
  sheet.for_each_point(points.bounds(), [&](Place place) {
    largest = std::max(largest, std::abs(points(place.row, place.column).now));
  });
  return sheet.ranks().maximum(largest);
}

}  // namespace scree::wave
