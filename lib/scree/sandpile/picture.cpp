#include "scree/sandpile/picture.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "codelets/sandpile/scan.hpp"

namespace scree::sandpile {
namespace {

io::Pixel colour_of(std::uint64_t height, std::uint64_t tallest) {
  static constexpr std::array<io::Pixel, 5> kLow{
      {{0, 0, 0, 255}, {0, 255, 0, 255}, {0, 0, 255, 255}, {255, 0, 0, 255}, {255, 255, 255, 255}}};
  if (height < kLow.size()) return kLow[height];
  const auto shade =
      static_cast<std::uint8_t>(255 - 240 * static_cast<double>(height) / static_cast<double>(tallest));
  return {shade, 0, shade, 255};
}

// The root spreads the colours over a pile, whose counts peak sharply at its centre.
io::Pixel shade_of(std::uint64_t count, std::uint64_t most) {
  const double level = most == 0 ? 0 : std::sqrt(static_cast<double>(count) / static_cast<double>(most));
  const auto byte = [](double share) { return static_cast<std::uint8_t>(std::lround(255 * share)); };
  return {byte(level * level), byte(0.95 * level), byte(0.25 + 1.4 * level * (1 - level)), 255};
}

template <class Colour>
io::Picture ringed_picture(const Rows& cells, std::uint64_t most, Colour colour) {
  const auto paint = [cells, colour, most](Index row, std::span<io::Pixel> pixels) {
    std::fill(pixels.begin(), pixels.end(), io::Pixel{});
    if (row == 0 || row > cells.extent.height) return;
    visit_unsigned(cells.row(row - 1), [&](auto typed) {
      std::transform(typed.row(0), typed.row(0) + typed.width(), pixels.begin() + 1,
                     [&](auto value) { return colour(value, most); });
    });
  };
  return {{cells.extent.width + 2, cells.extent.height + 2}, paint};
}

}  // namespace

io::Picture picture_of(const Rows& heights, std::uint64_t tallest) {
  return ringed_picture(heights, tallest, [](auto height, auto most) { return colour_of(height, most); });
}

io::Picture picture_of_odometer(const Rows& odometer, std::uint64_t most) {
  return ringed_picture(odometer, most, shade_of);
}

io::Picture picture_of(RawView heights) { return picture_of(rows_of(heights), find_tallest(heights)); }

io::Picture picture_of_odometer(RawView odometer) {
  return picture_of_odometer(rows_of(odometer), find_tallest(odometer));
}

}  // namespace scree::sandpile
