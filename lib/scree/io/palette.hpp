// Colours for the heights of a sandpile.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scree/io/picture.hpp"

namespace scree::io {

// Each of the lowest heights, 0 to 4 in a named palette, has a colour of its own. No named palette uses one
// of these colours for a different height, so a picture can be read back as heights.
class Palette {
 public:
  // Takes a palette's name, or a list of colours from height 0 up, such as "#ffffff,#00a000". Anything else
  // throws an InputError that lists the names.
  static Palette named(const std::string& name);
  static std::vector<std::string> names();

  // With colours of their own for so many heights, up to 8. A list of colours stays as it is.
  Palette for_heights(int count) const;

  // For a palette made from a list of colours, that list, in the form that `named` accepts. Otherwise empty.
  const std::string& own_colours() const { return own_colours_; }

  // Heights with no colour of their own get a shade that darkens towards `tallest`, the picture's maximum.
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
