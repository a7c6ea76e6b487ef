// Pictures, painted a row at a time so that none is ever held whole.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "scree/geometry/rect.hpp"

namespace scree::io {

struct Pixel {
  std::uint8_t red = 0;
  std::uint8_t green = 0;
  std::uint8_t blue = 0;
  std::uint8_t alpha = 0;
};

struct Picture {
  Extent extent;
  std::function<void(Index row, std::span<Pixel>)> paint_row;
};

// 8-bit RGBA.
void write_png(const std::filesystem::path& path, const Picture& picture);

// The SHA-256 of the pixels' bytes, rows first, in hexadecimal.
std::string hash_of(const Picture& picture);

}  // namespace scree::io
