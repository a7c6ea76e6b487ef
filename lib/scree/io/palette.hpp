// Colours for the heights of a sandpile.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scree/io/picture.hpp"

namespace scree::io {

// The lowest heights have a colour each: 0 to 4 in a named palette. Such a colour stands for no other height
// in any named palette, so pictures read back.
class Palette {
 public:
  // A name, or the colours from height 0 up, as "#ffffff,#00a000". Throws InputError, with the names.
  static Palette named(const std::string& name);
  static std::vector<std::string> names();

  // Empty for a named palette, and otherwise a text that `named` takes.
  const std::string& own_colours() const { return own_colours_; }

  // Above those, a shade that darkens towards the `tallest` height of the picture.
  Pixel colour(std::uint64_t height, std::uint64_t tallest) const {
    return height < low_.size() ? low_[height] : shade(height, tallest);
  }

  // Empty unless the colour is that of one of the lowest heights.
  std::optional<std::uint64_t> height_of(Pixel colour) const;

 private:
  Palette(std::string_view name, const std::vector<std::uint32_t>& low, std::uint32_t lightest,
          std::uint32_t darkest);
  static std::vector<Palette> all();
  static Palette of_colours(const std::string& list);
  Pixel shade(std::uint64_t height, std::uint64_t tallest) const;

  std::string_view name_;
  std::string own_colours_;
  std::vector<Pixel> low_;
  Pixel lightest_;
  Pixel darkest_;
};

}  // namespace scree::io
