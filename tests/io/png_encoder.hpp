// PNG files, made from the specification and without libpng or zlib.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "scree/geometry/rect.hpp"

namespace scree::test {

inline std::string big_endian_word(std::uint32_t word) {
  return {static_cast<char>(word >> 24), static_cast<char>(word >> 16), static_cast<char>(word >> 8),
          static_cast<char>(word)};
}

inline std::string png_chunk(const std::string& type, const std::string& data) {
  std::uint32_t crc = UINT32_MAX;
  for (const unsigned char byte : type + data) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * 0xedb88320;
  }
  return big_endian_word(data.size()) + type + data + big_endian_word(~crc);
}

// A zlib stream of one stored block, which holds under 64 KiB.
inline std::string stored_in_zlib(const std::string& bytes) {
  std::uint32_t low = 1;
  std::uint32_t high = 0;
  for (const unsigned char byte : bytes) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  const std::string length = big_endian_word(bytes.size() << 16 | (~bytes.size() & 0xffff));
  return std::string{0x78, 1, 1, length[1], length[0], length[3], length[2]} + bytes +
         big_endian_word(high << 16 | low);
}

struct PngEncoder {
  enum Type : char { grey = 0, rgb = 2, indexed = 3, grey_alpha = 4, rgba = 6 };
  using Samples = std::vector<std::uint64_t>;

  Extent extent;
  Type type = grey;
  int bits = 8;
  bool interlaced = false;
  std::string chunks{};  // between the header and the pixels

  std::string from_scanlines(const std::string& scanlines) const {
    const std::string header =
        big_endian_word(extent.width) + big_endian_word(extent.height) +
        std::string{static_cast<char>(bits), type, 0, 0, static_cast<char>(interlaced)};
    return "\x89PNG\r\n\x1a\n" + png_chunk("IHDR", header) + chunks +
           png_chunk("IDAT", stored_in_zlib(scanlines)) + png_chunk("IEND", "");
  }

  std::string encode(const std::function<Samples(Index row, Index column)>& pixel) const {
    using Passes = std::vector<std::array<Index, 4>>;
    const Passes adam7{{0, 8, 0, 8}, {0, 8, 4, 8}, {4, 8, 0, 4}, {0, 4, 2, 4},
                       {2, 4, 0, 2}, {0, 2, 1, 2}, {1, 2, 0, 1}};
    std::string scanlines;
    for (const auto& [top, row_step, left, step] : interlaced ? adam7 : Passes{{0, 1, 0, 1}}) {
      for (Index row = top; row < extent.height && left < extent.width; row += row_step) {
        scanlines.push_back(0);  // no filter
        int written = 0;
        for (Index column = left; column < extent.width; column += step) {
          for (const std::uint64_t sample : pixel(row, column)) {
            for (int bit = bits - 1; bit >= 0; --bit, ++written) {
              if (written % 8 == 0) scanlines.push_back(0);
              scanlines.back() =
                  static_cast<char>(scanlines.back() | (sample >> bit & 1) << (7 - written % 8));
            }
          }
        }
      }
    }
    return from_scanlines(scanlines);
  }
};

}  // namespace scree::test
