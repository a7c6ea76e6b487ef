// The pixels of a PNG, Netpbm, BMP, GIF or JPEG file, as they are stored: no gamma is applied.
#pragma once

#include <memory>

#include "scree/io/png_rows.hpp"

namespace scree::io {

// Judges by the file's first bytes, or by its name.
bool is_picture(InputFile& file);

// Throws InputError.
class PixelFile {
 public:
  explicit PixelFile(InputFile file);

  const InputFile& file() const { return file_; }
  const PngHeader& header() const { return header_; }
  // `whitest` is the value that stands for white in the file. `level_of` scales a 16-bit sample back to that
  // range.
  std::uint32_t whitest() const { return whitest_; }
  std::uint32_t level_of(std::uint16_t sample) const {
    return (sample * whitest_ + UINT16_MAX / 2) / UINT16_MAX;
  }

  // May be called again.
  void read(const PngRows::TakePixels& take_pixels);

 private:
  void decode_netpbm();
  void decode_with_stb();
  void check_size(Index most_pixels_a_byte) const;

  InputFile file_;
  PngHeader header_;
  std::uint32_t whitest_ = UINT16_MAX;
  std::shared_ptr<DeepPixel[]> decoded_;  // null for a PNG, which is decoded a row at a time
};

}  // namespace scree::io
