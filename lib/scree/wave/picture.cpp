#include "scree/wave/picture.hpp"

#include <array>

#include "scree/io/npy.hpp"
#include "scree/io/output_file.hpp"

namespace scree::wave {
namespace {

constexpr io::Pixel kClamped{96, 96, 96, 255};

// `level` is from -1 to 1.
io::Pixel diverging(double level) {
  constexpr std::array<std::array<double, 3>, 5> kStops{
      {{10, 45, 110}, {90, 155, 210}, {255, 255, 255}, {230, 125, 90}, {120, 10, 30}}};
  const double along = 2 * (std::clamp(level, -1.0, 1.0) + 1);
  const auto stop = std::min<std::size_t>(static_cast<std::size_t>(along), kStops.size() - 2);
  const auto channel = [&](std::size_t i) {
    return static_cast<std::uint8_t>(
        std::lround(std::lerp(kStops[stop][i], kStops[stop + 1][i], along - static_cast<double>(stop))));
  };
  return {channel(0), channel(1), channel(2), 255};
}

}  // namespace

io::Picture picture_of(const Rows& points, Outline outline, double scale, Plane drift) {
  return {points.extent, [=](Index row, std::span<io::Pixel> pixels) {
            const Point* line = points.row(row).as<Point>().row(0);
            const Rect inside = Rect::of(points.extent).grown(-1);
            for (Index column = 0; column < std::ssize(pixels); ++column) {
              const bool still = !inside.contains(row, column) || line[column].clamped();
              pixels[column] =
                  outline != Outline::rectangle && still
                      ? kClamped
                      : diverging(scale > 0 ? (line[column].now - drift.at({row, column})) / scale : 0);
            }
          }};
}

io::Picture picture_of(const Sheet& sheet, double scale) {
  return picture_of(rows_of(sheet.points()), sheet.outline(), scale, drift_of(sheet));
}

void write_heights(const std::filesystem::path& path, const Sheet& sheet, double scale) {
  const Plane drift = drift_of(sheet);
  sheet.grid().stream_to_first([&](const Rows& points) {
    if (io::extension_of(path) == ".png")
      return io::write_png(path, picture_of(points, sheet.outline(), scale, drift));
    io::write_npy(path, points.extent, [&](Index row, std::span<double> heights) {
      const Point* line = points.row(row).as<Point>().row(0);
      for (Index column = 0; column < std::ssize(heights); ++column) heights[column] = line[column].now;
    });
  });
}

}  // namespace scree::wave
