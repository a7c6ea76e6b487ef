#include "scree/sandpile/picture.hpp"

#include <algorithm>
#include <cmath>

#include "scree/sandpile/heights.hpp"

namespace scree::sandpile {
namespace {

// The root spreads the colours over a pile, whose counts peak sharply at its centre.
io::Pixel shade_of(std::uint64_t count, std::uint64_t most) {
  const double level = most == 0 ? 0 : std::sqrt(static_cast<double>(count) / static_cast<double>(most));
  const auto byte = [](double share) { return static_cast<std::uint8_t>(std::lround(255 * share)); };
  return {byte(level * level), byte(0.95 * level), byte(0.25 + 1.4 * level * (1 - level)), 255};
}

template <class Colour>
io::Picture ringed_picture(const Rows& cells, std::uint64_t most, const Domain& domain, Colour colour) {
  const auto paint = [cells, colour, most, domain](Index row, std::span<io::Pixel> pixels) {
    std::fill(pixels.begin(), pixels.end(), io::Pixel{});
    if (row == 0 || row > cells.extent.height) return;
    visit_unsigned(cells.row(row - 1), [&](auto typed) {
      std::transform(typed.row(0), typed.row(0) + typed.width(), pixels.begin() + 1,
                     [&](auto value) { return colour(value, most); });
    });
    domain.sinks({0, row - 1, cells.extent.width, row})
        .clear(View(&pixels[1], Extent{cells.extent.width, 1}));
  };
  return {{cells.extent.width + 2, cells.extent.height + 2}, paint};
}

}  // namespace

io::Picture picture_of(const Rows& heights, std::uint64_t tallest, const io::Palette& palette,
                       const Domain& domain) {
  const io::Palette colours = palette.for_heights(domain.connectivity().degree());
  io::Picture picture = ringed_picture(
      heights, tallest, domain, [colours](auto height, auto most) { return colours.colour(height, most); });
  picture.palette = colours.own_colours();
  return picture;
}

io::Picture picture_of_odometer(const Rows& odometer, std::uint64_t most, const Domain& domain) {
  return ringed_picture(odometer, most, domain, shade_of);
}

io::Picture picture_of(RawView heights) { return picture_of(rows_of(heights), find_tallest(heights)); }

io::Picture picture_of_odometer(RawView odometer) {
  return picture_of_odometer(rows_of(odometer), find_tallest(odometer));
}

void draw_on_first(const runtime::Ranks& ranks, RawView heights,
                   const std::function<void(const io::Picture&)>& use, const Domain& domain) {
  const std::uint64_t tallest = find_tallest(ranks, heights);
  engine::DistributedView(heights, ranks).stream_to_first([&](const Rows& rows) {
    use(picture_of(rows, tallest, io::Palette::named("easypap"), domain));
  });
}

}  // namespace scree::sandpile
