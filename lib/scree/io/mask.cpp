#include "scree/io/mask.hpp"

#include <fmt/core.h>

#include "scree/geometry/error.hpp"
#include "scree/io/output_file.hpp"
#include "scree/io/png_read.hpp"

namespace scree::io {

Extent grid_extent_in(const std::filesystem::path& path, const ReadOptions& options) {
  if (extension_of(path) == ".png" && !options.format) return PngReader(path).extent();
  const auto reader = open_array(path, options);
  const Rect box = reader->list_bounds().value_or(Rect::of(reader->extent()));
  if (std::min(box.left, box.top) < 0) {
    throw InputError(
        fmt::format("'{}' has negative coordinates, but here they count from the top left corner.",
                    options.name.value_or(path)));
  }
  return {box.right, box.bottom};
}

void read_mask(const std::filesystem::path& path, const std::function<void(Index, Index)>& take) {
  const auto above = [&](double limit, Rect box) {
    return [&take, limit, box](Index row, Index first, std::span<const double> values) {
      for (Index i = 0; i < std::ssize(values); ++i) {
        if (std::abs(values[i]) > limit) take(box.top + row, box.left + first + i);
      }
    };
  };
  if (extension_of(path) == ".png") return PngReader(path).read_brightness(above(0.5, {}));
  const auto reader = open_array(path);
  reader->read_reals(above(0, reader->list_bounds().value_or(Rect{})));
}

}  // namespace scree::io
