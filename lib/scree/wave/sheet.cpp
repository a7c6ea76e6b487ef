#include "scree/wave/sheet.hpp"

#include <fmt/format.h>

#include <numeric>

#include "scree/engine/spread.hpp"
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
    : ranks_(ranks), points_(checked_points(intervals, ranks)), own_rows_(ranks.own_rows(points_.extent())) {}

bool Sheet::moves(Place place) const {
  return points().bounds().grown(-1).clipped(own_rows_).contains(place.row, place.column) &&
         !points()(place.row, place.column).clamped();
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
  for (Index row = own_rows_.top; row < own_rows_.bottom; ++row) {
    for (Index column = 1; column < intervals().width; ++column) {
      const double distance = std::pow(row - aim.row, 2) + std::pow(column - aim.column, 2);
      if (distance < nearest.distance && moves({row, column})) nearest = {distance, {row, column}};
    }
  }
  nearest = ranks_.fold(nearest, [](Found a, Found b) { return b.distance < a.distance ? b : a; });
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
  const auto [width, height] = intervals();
  const double radius = static_cast<double>(std::min(width, height)) / 2 - kRimOffset;
  for (Index row = own_rows_.top; row < own_rows_.bottom; ++row) {
    for (Index column = 1; column < width; ++column) {
      if (std::pow(2 * row - height, 2) + std::pow(2 * column - width, 2) > 4 * radius * radius)
        clamp({row, column});
    }
  }
  outline_ = whole ? Outline::disc : Outline::other;
}

void Sheet::cut_to_mask(const std::filesystem::path& path, const io::MaskOptions& options) {
  const Grid<bool> on_membrane(points().extent());
  ranks_.together([&] {
    if (const Extent mask = io::grid_extent_in(path, options.read); mask != points().extent()) {
      throw InputError(fmt::format("The mask '{}' is {} wide and {} high, but the sheet has {} by {} points.",
                                   path.string(), mask.width, mask.height, points().width(),
                                   points().height()));
    }
    io::read_mask(
        path,
        [&](Index row, Index column) {
          if (own_rows_.contains(row, column)) on_membrane.view()(row, column) = true;
        },
        options.read);
  });
  for (Index row = own_rows_.top; row < own_rows_.bottom; ++row) {
    for (Index column = 0; column < own_rows_.right; ++column) {
      if (on_membrane.view()(row, column) == options.inverted) clamp({row, column});
    }
  }
  outline_ = ranks_.maximum(outline_);
  moving_point_near(0.5, 0.5);
}

double energy(const Sheet& sheet, const Medium& medium) {
  const View<Point> points = sheet.points();
  const Rect own = sheet.own_rows();
  engine::fetch_margin(sheet.ranks(), points, 1);
  std::vector<double> of_rows;
  for (Index row = std::max<Index>(1, own.top); row < own.bottom; ++row) {
    double motion = 0;
    double stretch = 0;
    for (Index column = 1; column < points.width(); ++column) {
      const Point here = as_zeros_if_clamped(points(row, column));
      const Point north = as_zeros_if_clamped(points(row - 1, column));
      const Point west = as_zeros_if_clamped(points(row, column - 1));
      motion += (here.now - here.before) * (here.now - here.before);
      stretch += (here.now - north.now) * (here.before - north.before) +
                 (here.now - west.now) * (here.before - west.before);
    }
    of_rows.push_back((motion + medium.c * stretch) / 2);
  }
  of_rows = sheet.ranks().concatenate(of_rows);
  return std::accumulate(of_rows.begin(), of_rows.end(), 0.0);
}

double amplitude(const Sheet& sheet) {
  double largest = 0;
  for (const Point& point :
       std::span(sheet.points().row(sheet.own_rows().top), sheet.own_rows().extent().cells())) {
    largest = std::max(largest, std::abs(point.now));
  }
  return sheet.ranks().maximum(largest);
}

}  // namespace scree::wave
