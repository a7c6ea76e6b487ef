#pragma once

#include <png.h>

#include <filesystem>
#include <stdexcept>
#include <vector>

#include "scree/io/picture.hpp"

namespace scree::test {

// Through libpng's reader, which shares nothing with its writer.
inline io::Picture read_png(const std::filesystem::path& path) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  if (png_image_begin_read_from_file(&image, path.c_str()) == 0 || image.format != PNG_FORMAT_RGBA) {
    throw std::runtime_error(path.string() + " is not an RGBA PNG.");
  }
  const Extent extent{image.width, image.height};
  std::vector<io::Pixel> pixels(extent.cells());
  if (png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr) == 0)
    throw std::runtime_error(image.message);
  return {extent, [pixels, extent](Index row, std::span<io::Pixel> out) {
            std::copy_n(&pixels[row * extent.width], extent.width, out.begin());
          }};
}

}  // namespace scree::test
