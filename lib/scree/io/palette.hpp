// Colours for the heights of a sandpile.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scree/io/picture.hpp"

namespace scree::io {

// Heights 0 to 4 have a colour each, which stands for no other height in any palette, so pictures read back.
class Palette {
 public:
  // Throws InputError, with the names.
  static Palette named(const std::string& name);
  static std::vector<std::string> names();

  // Above 4, a shade that darkens towards the `tallest` height of the picture.
  Pixel colour(std::uint64_t height, std::uint64_t tallest) const {
    return height < low_.size() ? low_[height] : shade(height, tallest);
  }

  // Empty unless the colour is that of a height from 0 to 4.
  std::optional<std::uint64_t> height_of(Pixel colour) const;

 private:
  Palette(std::string_view name, const std::array<std::uint32_t, 5>& low, std::uint32_t lightest,
          std::uint32_t darkest);
  static std::vector<Palette> all();
  Pixel shade(std::uint64_t height, std::uint64_t tallest) const;

  std::string_view name_;
  std::array<Pixel, 5> low_;
  Pixel lightest_;
  Pixel darkest_;
};

}  // namespace scree::io
