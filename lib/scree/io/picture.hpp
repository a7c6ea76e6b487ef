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

  bool operator==(const Pixel&) const = default;
};

struct Picture {
  Extent extent;
  std::function<void(Index row, std::span<Pixel>)> paint_row;
  Index scale = 1;           // pixels along a cell's side; 0 if a pixel is an average of cells
  std::string palette = {};  // the list of colours, if the user gave one
};

// The PNG text chunks that keep `Picture::scale` and `Picture::palette`.
inline constexpr const char* kScaleKeyword = "Scree scale";
inline constexpr const char* kPaletteKeyword = "Scree palette";

// Throws InputError unless a PNG can hold `extent` enlarged by `factor`.
void check_fits_png(Extent extent, Index factor = 1);

// If the result's rows are painted once each from top to bottom, `enlarged` and `reduced` paint the source's
// rows in the same way. Both throw InputError.

// Each pixel becomes a square.
Picture enlarged(Picture picture, Index factor);

// Each pixel is the mean of a box of the source's. A picture that is small enough already stays as it is.
Picture reduced(Picture picture, Index longest_side);

// 8-bit RGBA.
void write_png(const std::filesystem::path& path, const Picture& picture);

// The SHA-256 of the pixels' bytes, rows first, in hexadecimal.
std::string hash_of(const Picture& picture);

}  // namespace scree::io
