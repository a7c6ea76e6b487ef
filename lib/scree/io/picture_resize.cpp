#include <fmt/format.h>

#include <vector>

#include "scree/geometry/error.hpp"
#include "scree/io/picture.hpp"

namespace scree::io {
namespace {

// Averages pixels weighted by their opacity, so that the transparent ring round a pile doesn't darken its
// edge.
class PixelSum {
 public:
  void add(Pixel pixel) {
    const std::uint64_t weight = pixel.alpha;
    red_ += weight * pixel.red;
    green_ += weight * pixel.green;
    blue_ += weight * pixel.blue;
    alpha_ += weight;
    ++count_;
  }

  Pixel mean() const {
    if (alpha_ == 0) return {};
    const auto share = [](std::uint64_t sum, std::uint64_t of) {
      return static_cast<std::uint8_t>((sum + of / 2) / of);
    };
    return {share(red_, alpha_), share(green_, alpha_), share(blue_, alpha_), share(alpha_, count_)};
  }

 private:
  std::uint64_t red_ = 0;
  std::uint64_t green_ = 0;
  std::uint64_t blue_ = 0;
  std::uint64_t alpha_ = 0;
  std::uint64_t count_ = 0;
};

}  // namespace

void check_fits_png(Extent extent, Index factor) {
  constexpr Index kLongestSide = INT32_MAX;
  if (factor < 1) throw InputError(fmt::format("A picture's scale must be 1 or more, not {}.", factor));
  if (Rect::of(extent).empty() || std::max(extent.width, extent.height) > kLongestSide / factor) {
    throw InputError(fmt::format("A PNG's sides go from 1 to {} pixels, so it can't hold {}x{} at scale {}.",
                                 kLongestSide, extent.width, extent.height, factor));
  }
}

Picture enlarged(Picture picture, Index factor) {
  check_fits_png(picture.extent, factor);
  if (factor == 1) return picture;
  const Extent from = picture.extent;
  picture.extent = {from.width * factor, from.height * factor};
  picture.scale *= factor;
  picture.paint_row = [paint = std::move(picture.paint_row), from, factor, source = std::vector<Pixel>(),
                       painted = Index{-1}](Index row, std::span<Pixel> pixels) mutable {
    if (painted != row / factor) {
      source.resize(from.width);
      paint(row / factor, source);
      painted = row / factor;
    }
    for (Index column = 0; column < from.width; ++column)
      std::fill_n(&pixels[column * factor], factor, source[column]);
  };
  return picture;
}

Picture reduced(Picture picture, Index longest_side) {
  if (longest_side < 1)
    throw InputError(fmt::format("A preview's longest side must be 1 or more, not {}.", longest_side));
  const Extent from = picture.extent;
  check_fits_png(from);
  const Index longest = std::max(from.width, from.height);
  if (longest <= longest_side) return picture;
  const auto shrunk = [&](Index side) {
    return std::max<Index>((side * longest_side + longest / 2) / longest, 1);
  };
  const Extent to{shrunk(from.width), shrunk(from.height)};

  auto paint_row = [paint = std::move(picture.paint_row), from, to](Index row, std::span<Pixel> pixels) {
    std::vector<Pixel> source(from.width);
    std::vector<PixelSum> sums(to.width);
    for (Index y = row * from.height / to.height; y < (row + 1) * from.height / to.height; ++y) {
      paint(y, source);
      for (Index column = 0, x = 0; column < to.width; ++column) {
        PixelSum sum = sums[column];
        for (const Index end = (column + 1) * from.width / to.width; x < end; ++x) sum.add(source[x]);
        sums[column] = sum;
      }
    }
    for (Index column = 0; column < to.width; ++column) pixels[column] = sums[column].mean();
  };
  return {to, std::move(paint_row), 0};
}

}  // namespace scree::io
