#include "scree/sandpile/picture.hpp"

#include <algorithm>
#include <array>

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

}  // namespace

io::Picture picture_of(RawView heights) {
  const auto paint = [heights, tallest = find_tallest(heights)](Index row, std::span<io::Pixel> pixels) {
    std::fill(pixels.begin(), pixels.end(), io::Pixel{});
    if (row == 0 || row > heights.height()) return;
    visit_unsigned(heights, [&](auto typed) {
      std::transform(typed.row(row - 1), typed.row(row - 1) + typed.width(), pixels.begin() + 1,
                     [&](auto height) { return colour_of(height, tallest); });
    });
  };
  return {{heights.width() + 2, heights.height() + 2}, paint};
}

}  // namespace scree::sandpile
