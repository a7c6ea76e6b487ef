#include "scree/wave/starts.hpp"

#include <fmt/format.h>

#include <numbers>

#include "scree/geometry/error.hpp"
#include "scree/io/mask.hpp"
#include "scree/wave/drift.hpp"

namespace scree::wave {
namespace {

constexpr double kTallest = 1e100;  // so that not even the energy can overflow

void raise(Sheet& sheet, Place place, double height) {
  if (!sheet.moves(place)) return;
  Point& point = sheet.points()(place.row, place.column);
  // Every device treats a subnormal as zero, but not every one would hand it back as it came.
  if (std::isnormal(height)) point = {point.now + height, point.before + height};
}

Rect standard_block(const Sheet& sheet) {
  return {0, 0, divide_up(sheet.intervals().width, 2), divide_up(sheet.intervals().height, 5)};
}

void raise_all(Sheet& sheet, Rect points) {
  const View<Point> all = sheet.points();
  sheet.for_each_point(points.clipped(sheet.moving_bounds()), [all](Place place) {
    Point& point = all(place.row, place.column);
    if (!point.clamped()) point = {point.now + 1, point.before + 1};
  });
}

}  // namespace

void raise_block(Sheet& sheet) {
  raise_all(sheet, standard_block(sheet));
  remove_drift(sheet);
}

void raise_block(runtime::Session& session, Sheet& sheet) {
  sheet.grid().for_each_slice(
      session, "wave_raise", [&](Rect slice) { raise_all(sheet, slice); }, standard_block(sheet));
  remove_drift(sheet);
}

void strike(Sheet& sheet, Place centre, double width) {
  sheet.check_holds(centre, "strike");
  if (!sheet.moves_anywhere(centre)) {
    throw InputError(fmt::format("The strike at {},{} is on the sheet's edge, which can't move.", centre.row,
                                 centre.column));
  }
  if (!(width > 0 && std::isfinite(width))) throw InputError("A strike's width must be above 0.");
  const Rect all = sheet.points().bounds();
  const auto radius =
      static_cast<Index>(std::min(width / 2, static_cast<double>(all.width() + all.height())));
  sheet.for_each_point(
      Rect{centre.column, centre.row, centre.column + 1, centre.row + 1}.grown(radius), [&](Place place) {
        const double out = 2 * std::hypot(place.row - centre.row, place.column - centre.column) / width;
        if (out < 1) raise(sheet, place, (1 + std::cos(std::numbers::pi * out)) / 2);
      });
  remove_drift(sheet);
}

void read_heights(Sheet& sheet, const std::filesystem::path& path, const io::ReadOptions& options) {
  const std::string name = options.name.value_or(path);
  sheet.ranks().together([&] {
    const auto reader = io::open_array(path, options);
    const Rect all = sheet.points().bounds();
    const Rect box = reader->list_bounds().value_or(Rect::of(reader->extent()));
    if (reader->states_size() ? box != all : box.clipped(all) != box) {
      throw InputError(fmt::format("'{}' is {} wide and {} high, but the sheet has {} by {} points.", name,
                                   box.right - std::min<Index>(box.left, 0),
                                   box.bottom - std::min<Index>(box.top, 0), all.right, all.bottom));
    }
    reader->read_reals([&](Index row, Index first, std::span<const double> heights) {
      for (Index i = 0; i < std::ssize(heights); ++i) {
        const Place place{box.top + row, box.left + first + i};
        if (std::abs(heights[i]) > kTallest) {
          throw InputError(
              fmt::format("The height at [{}, {}] in '{}' is beyond 1e100; scale the array down.", place.row,
                          place.column, name));
        }
        raise(sheet, place, heights[i]);
      }
    });
  });
  remove_drift(sheet);
}

void set_heights(runtime::Session& session, Sheet& sheet, View<const double> now, View<const double> before) {
  const View<Point> points = sheet.points();
  if (now.extent() != points.extent() || before.extent() != points.extent())
    throw InputError(fmt::format("The heights must be {} by {} points.", points.width(), points.height()));
  std::atomic<bool> are_fit = true;
  const auto set_slice = [&](Rect slice) {
    sheet.for_each_point(slice, [&](Place place) {
      const auto height_in = [&](View<const double> heights) {
        const double height = heights(place.row, place.column);
        if (!(std::abs(height) <= kTallest)) are_fit = false;
        return std::isnormal(height) ? height : 0;
      };
      Point& point = points(place.row, place.column);
      // Reading a page that is not there yet, and then writing it, would fault twice.
      if (sheet.outline() == Outline::rectangle || !point.clamped())
        point = {height_in(now), height_in(before)};
    });
  };
  sheet.grid().for_each_slice(session, "wave_set", set_slice, sheet.moving_bounds());
  if (!sheet.ranks().all(are_fit)) throw InputError("The heights must be finite, and within 1e100.");
  remove_drift(sheet);
}

Extent intervals_in(const std::filesystem::path& path, const io::ReadOptions& options) {
  const Extent points = io::grid_extent_in(path, options);
  if (std::min(points.width, points.height) < 3) {
    throw InputError(fmt::format("'{}' is too small for a sheet, which needs 3 points each way.",
                                 options.name.value_or(path)));
  }
  return {points.width - 1, points.height - 1};
}

}  // namespace scree::wave
