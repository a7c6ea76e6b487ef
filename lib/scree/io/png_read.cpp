#include "scree/io/png_read.hpp"

#include <fmt/core.h>
#include <png.h>

#include <vector>

#include "scree/geometry/error.hpp"
#include "scree/geometry/grid.hpp"

namespace scree::io {

struct PngReader::State {
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  explicit State(std::filesystem::path file) : path(std::move(file)) { image.version = PNG_IMAGE_VERSION; }
  ~State() { png_image_free(&image); }

  [[noreturn]] void refuse(std::string_view reason) const {
    throw InputError(fmt::format("Can't read '{}' as a PNG: {}.", path.string(), reason));
  }

  std::filesystem::path path;
  png_image image{};
};

PngReader::PngReader(const std::filesystem::path& path) : state_(std::make_unique<State>(path)) {
  constexpr double kMostPixelsPerByte = 8 * 1032;  // one bit each, at deflate's best
  std::error_code error;
  const auto file_bytes = static_cast<double>(std::filesystem::file_size(path, error));
  if (error) state_->refuse(error == std::errc::not_supported ? "it is not a regular file" : error.message());
  if (png_image_begin_read_from_file(&state_->image, path.c_str()) == 0)
    state_->refuse(state_->image.message);
  if (static_cast<double>(extent().cells()) > kMostPixelsPerByte * file_bytes)
    state_->refuse("it is cut off");
}

PngReader::~PngReader() = default;

Extent PngReader::extent() const { return {state_->image.width, state_->image.height}; }

void PngReader::read_brightness(const std::function<void(Index, Index, std::span<const double>)>& take_run) {
  png_image& image = state_->image;
  image.format = PNG_FORMAT_GRAY;
  image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;  // or a 16-bit grey would count as brighter than its 8-bit twin
  const Grid<std::uint8_t> greys(extent());
  const png_color black{};
  if (png_image_finish_read(&image, &black, greys.view().row(0), 0, nullptr) == 0)
    state_->refuse(image.message);
  std::vector<double> values(extent().width);
  for (Index row = 0; row < extent().height; ++row) {
    for (Index column = 0; column < extent().width; ++column)
      values[column] = greys.view()(row, column) / 255.0;
    take_run(row, 0, values);
  }
}

}  // namespace scree::io
