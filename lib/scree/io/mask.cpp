#include "scree/io/mask.hpp"

#include <fmt/format.h>

#include "scree/geometry/error.hpp"
#include "scree/io/brightness.hpp"
#include "scree/io/pixel_file.hpp"

namespace scree::io {
namespace {

using TakeCell = std::function<void(Index, Index)>;

std::optional<PixelFile> picture_at(const std::filesystem::path& path, const ReadOptions& options) {
  InputFile file(path, options.name);
  if (options.format || !is_picture(file)) return std::nullopt;
  return PixelFile(std::move(file));
}

template <class Test>
void take_pixels_if(PixelFile& picture, const TakeCell& take, const Test& test) {
  picture.read([&](Index row, Index first, Index step, std::span<const DeepPixel> pixels) {
    bool live = false;
    for (Index i = 0; i < std::ssize(pixels); ++i) {
      if (i == 0 || pixels[i] != pixels[i - 1]) live = test(pixels[i]);
      if (live) take(row, first + i * step);
    }
  });
}

void read_shape(PixelFile& picture, const TakeCell& take) {
  constexpr double kHighestLabel = 15;
  const auto is_opaque = [](DeepPixel pixel) { return pixel.alpha > UINT16_MAX / 2; };
  double darkest = 1;
  double brightest = 0;
  bool some_clear = false;
  take_pixels_if(picture, take, [&](DeepPixel pixel) {
    const double brightness = brightness_of(pixel);
    darkest = std::min(darkest, brightness);
    brightest = std::max(brightest, brightness);
    some_clear = some_clear || !is_opaque(pixel);
    return brightness > 0.5;
  });
  if (brightest > 0.5) return;

  // Nothing is bright, so this is a silhouette, a picture of labels, or a dark shape on a darker ground.
  if (some_clear) return take_pixels_if(picture, take, is_opaque);
  const bool labels = brightest == darkest || std::round(brightest * picture.whitest()) <= kHighestLabel;
  const double limit = labels ? 0 : (darkest + brightest) / 2;
  take_pixels_if(picture, take, [limit](DeepPixel pixel) { return brightness_of(pixel) > limit; });
}

}  // namespace

Extent grid_extent_in(const std::filesystem::path& path, const ReadOptions& options) {
  if (const auto picture = picture_at(path, options)) return picture->header().extent;
  const auto reader = open_array(path, options);
  const Rect box = reader->list_bounds().value_or(Rect::of(reader->extent()));
  if (std::min(box.left, box.top) < 0) {
    throw InputError(
        fmt::format("'{}' has negative coordinates, but here they count from the top left corner; if it is a "
                    "matrix, give --input-format matrix.",
                    options.name.value_or(path)));
  }
  return {box.right, box.bottom};
}

bool mask_states_size(const std::filesystem::path& path, const ReadOptions& options) {
  return picture_at(path, options) || open_array(path, options)->states_size();
}

void read_mask(const std::filesystem::path& path, const TakeCell& take, const ReadOptions& options) {
  if (auto picture = picture_at(path, options)) return read_shape(*picture, take);
  const auto reader = open_array(path, options);
  const Rect box = reader->list_bounds().value_or(Rect{});
  reader->read_reals([&](Index row, Index first, std::span<const double> values) {
    for (Index i = 0; i < std::ssize(values); ++i) {
      if (values[i] != 0) take(box.top + row, box.left + first + i);
    }
  });
}

}  // namespace scree::io
