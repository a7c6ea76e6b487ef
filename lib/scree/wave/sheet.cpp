#include "scree/wave/sheet.hpp"

#include <fmt/format.h>

#include <numbers>
#include <tuple>

#include "scree/geometry/error.hpp"
#include "scree/wave/drift.hpp"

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

constexpr const char* kOnlyClamped = "A plate that is round or cut to a mask must have clamped edges.";

}  // namespace

Sheet::Sheet(Extent intervals, const runtime::Ranks& ranks) : Sheet(intervals, Edges::supported, ranks) {}

Sheet::Sheet(Extent intervals, Edges edges, const runtime::Ranks& ranks)
    : points_(checked_points(intervals, ranks), {ranks}), edges_(edges) {}

Sheet Sheet::gathered() const {
  Sheet whole(intervals(), edges_);
  whole.points_.copy_from(points_);
  whole.outline_ = outline_;
  return whole;
}

bool Sheet::moves(Place place) const {
  const Point* point = points_.find<Point>(place.row, place.column);
  return point != nullptr && moving_bounds().contains(place.row, place.column) && !point->clamped();
}

void Sheet::check_holds(Place place, std::string_view what) const {
  if (!points().bounds().contains(place.row, place.column)) {
    throw InputError(
        fmt::format("The {} at {},{} is off the sheet, whose rows go from 0 to {} and columns from 0 to {}.",
                    what, place.row, place.column, intervals().height, intervals().width));
  }
  const bool on_edge = !moving_bounds().contains(place.row, place.column);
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
        "No point of the sheet can move: the mask must be bright, or not zero, on the membrane or plate.");
  return nearest.place;
}

void Sheet::check_can_be_cut() const {
  if (edges_ == Edges::free) throw InputError(kOnlyClamped);
}

void Sheet::clamp(Place place) {
  if (!moves(place)) return;
  points()(place.row, place.column) = Point::clamp();
  outline_ = Outline::other;
}

void Sheet::cut_round() {
  check_can_be_cut();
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
  check_can_be_cut();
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
  cut_to([&](Place place) { return on_membrane.view()(place.row, place.column) != options.inverted; });
}

void Sheet::cut_to(const std::function<bool(Place)>& is_live) {
  check_can_be_cut();
  for_each_point(points().bounds(), [&](Place place) {
    if (!is_live(place)) clamp(place);
  });
  outline_ = ranks().maximum(outline_);
  moving_point_near(0.5, 0.5);
}

void check(const Sheet& sheet, const Medium& medium) {
  check(medium);
  if (!medium.is_plate && sheet.edges() != Edges::supported)
    throw InputError("Only a plate can have free or clamped edges; a membrane's are supported.");
  if (medium.is_plate && sheet.outline() != Outline::rectangle && sheet.edges() != Edges::clamped)
    throw InputError(kOnlyClamped);
}

double least_eigenvalue(const Sheet& sheet, const Medium& medium) {
  const auto half_wave = [](Index intervals) {
    return std::pow(2 * std::sin(std::numbers::pi / static_cast<double>(2 * intervals)), 2);
  };
  const double across = half_wave(sheet.intervals().width);
  const double down = half_wave(sheet.intervals().height);
  if (!medium.is_plate) return across + down;
  // A free plate is least stiff where it bends or twists along its longer side.
  return sheet.edges() == Edges::free ? (1 - std::abs(medium.poisson)) * std::pow(std::min(across, down), 2)
                                      : std::pow(across + down, 2);
}

double amplitude(const Sheet& sheet) {
  const View<Point> points = sheet.points();
  const Plane drift = drift_of(sheet);
  double largest = 0;
  sheet.for_each_point(points.bounds(), [&](Place place) {
    largest = std::max(largest, std::abs(points(place.row, place.column).now - drift.at(place)));
  });
  return sheet.ranks().maximum(largest);
}

}  // namespace scree::wave
