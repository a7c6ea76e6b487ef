// Decodes a PNG of any colour type and depth, a row at a time and with no gamma applied.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "scree/io/input_file.hpp"

struct png_struct_def;
struct png_info_def;

namespace scree::io {

// Every sample is stretched to 16 bits.
struct DeepPixel {
  std::uint16_t red = 0;
  std::uint16_t green = 0;
  std::uint16_t blue = 0;
  std::uint16_t alpha = 0;

  bool operator==(const DeepPixel&) const = default;
};

struct PngHeader {
  Extent extent;
  int bits = 8;  // the bit depth of a sample in the file
  bool interlaced = false;
  std::optional<std::string> scale;      // the text under `kScaleKeyword`
  std::optional<std::string> palette{};  // the text under `kPaletteKeyword`

  bool operator==(const PngHeader&) const = default;
};

// One pass through a file. Throws InputError.
class PngRows {
 public:
  // The pixels are `step` columns apart, which is 1 unless the file is interlaced.
  using TakePixels =
      std::function<void(Index row, Index first_column, Index step, std::span<const DeepPixel>)>;

  explicit PngRows(InputFile& file);
  PngRows(const PngRows&) = delete;
  PngRows& operator=(const PngRows&) = delete;
  ~PngRows();

  // Call each of these once, in this order.
  PngHeader read_header();
  void read_pixels(const TakePixels& take_pixels);

 private:
  template <class Action>
  void call(const Action& action);
  std::vector<DeepPixel> colour_table() const;
  static void on_error(png_struct_def* png, const char* message);
  static void on_read(png_struct_def* png, unsigned char* data, std::size_t length);

  InputFile& file_;
  std::exception_ptr failure_;
  PngHeader header_;
  png_struct_def* png_;
  png_info_def* info_;
};

}  // namespace scree::io
