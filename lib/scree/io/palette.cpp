#include "scree/io/palette.hpp"

#include <fmt/ranges.h>

#include <regex>
#include <sstream>

#include "scree/geometry/error.hpp"
#include "scree/io/input_file.hpp"

namespace scree::io {
namespace {

Pixel opaque(std::uint32_t rgb) {
  return {static_cast<std::uint8_t>(rgb >> 16), static_cast<std::uint8_t>(rgb >> 8),
          static_cast<std::uint8_t>(rgb), 255};
}

}  // namespace

Palette::Palette(std::string_view name, const std::vector<std::uint32_t>& low, std::uint32_t lightest,
                 std::uint32_t darkest)
    : name_(name), low_(low.size()), lightest_(opaque(lightest)), darkest_(opaque(darkest)) {
  std::transform(low.begin(), low.end(), low_.begin(), opaque);
}

std::vector<Palette> Palette::all() {
  return {{"easypap", {0x000000, 0x00ff00, 0x0000ff, 0xff0000, 0xffffff}, 0xff00ff, 0x0f000f},
          {"grey", {0x000000, 0x404040, 0x808080, 0xc0c0c0, 0xffffff}, 0xf8f8f8, 0xc8c8c8},
          {"viridis", {0x440154, 0x3b528b, 0x21918c, 0x5ec962, 0xfde725}, 0xffe0d0, 0xd55e00},
          {"sand", {0x2b1d14, 0x8a4b26, 0xd99a4e, 0xf5e1b5, 0xfffdf5}, 0x9fd8ff, 0x0b4f8a}};
}

Palette Palette::named(const std::string& name) {
  for (const Palette& palette : all()) {
    if (palette.name_ == name) return palette;
  }
  return of_colours(name);
}

// The first palette gets more hues, and the others' gradients are cut finer.
Palette Palette::for_heights(int count) const {
  const int known = static_cast<int>(low_.size());
  if (count <= known || !own_colours_.empty()) return *this;
  constexpr std::array<std::uint32_t, 3> kHues{0xffff00, 0x00ffff, 0xff8000};
  std::vector<std::string> colours;
  for (int height = 0; height < count; ++height) {
    const int place = height * (known - 1);
    const Pixel below = low_[place / (count - 1)];
    const Pixel above = low_[std::min(place / (count - 1) + 1, known - 1)];
    const auto mixed = [&](std::uint8_t Pixel::*part) {
      return static_cast<std::uint8_t>(below.*part +
                                       (above.*part - below.*part) * (place % (count - 1)) / (count - 1));
    };
    Pixel colour{mixed(&Pixel::red), mixed(&Pixel::green), mixed(&Pixel::blue)};
    if (name_ == all().front().name_)
      colour = height < known ? low_[height] : opaque(kHues.at(height - known));
    colours.push_back(fmt::format("#{:02x}{:02x}{:02x}", colour.red, colour.green, colour.blue));
  }
  return of_colours(fmt::format("{}", fmt::join(colours, ",")));
}

Palette Palette::of_colours(const std::string& list) {
  constexpr std::size_t kMostColours = 256;
  const std::regex colour(R"(\s*#?([[:xdigit:]]{6}|[[:xdigit:]]{3})\s*)");
  std::vector<std::uint32_t> colours;
  std::istringstream items(list + ',');
  for (std::string item; std::getline(items, item, ',');) {
    std::smatch found;
    if (item.size() > 32 || !std::regex_match(item, found, colour) || list.find(',') == std::string::npos) {
      throw InputError(
          fmt::format("There is no palette {}; choose from {}, or list the colours from height 0 up, as "
                      "'#ffffff,#00a000'.",
                      excerpt_of(list), fmt::join(names(), ", ")));
    }
    std::string digits = found[1];
    if (digits.size() == 3) digits = {digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]};
    colours.push_back(std::stoul(digits, nullptr, 16));
    if (std::count(colours.begin(), colours.end(), colours.back()) > 1)
      throw InputError(fmt::format("The palette has #{} twice, so its pictures could not be read.", digits));
    if (colours.size() > kMostColours) throw InputError("A palette has at most 256 colours.");
  }
  Palette palette("", colours, 0xff00ff, 0x0f000f);
  palette.own_colours_ = fmt::format("#{:06x}", fmt::join(colours, ",#"));
  return palette;
}

std::vector<std::string> Palette::names() {
  std::vector<std::string> names;
  for (const Palette& palette : all()) names.emplace_back(palette.name_);
  return names;
}

std::optional<std::uint64_t> Palette::height_of(Pixel colour) const {
  for (std::uint64_t height = 0; height < low_.size(); ++height) {
    if (low_[height] == colour) return height;
  }
  return std::nullopt;
}

Pixel Palette::shade(std::uint64_t height, std::uint64_t tallest) const {
  // EasyPAP's hashes depend on this order of operations.
  const auto between = [&](int light, int dark) {
    return static_cast<std::uint8_t>(light - (light - dark) * static_cast<double>(height) /
                                                 static_cast<double>(std::max(height, tallest)));
  };
  Pixel shade{between(lightest_.red, darkest_.red), between(lightest_.green, darkest_.green),
              between(lightest_.blue, darkest_.blue), 255};
  // If the shade equals one of the user's colours, change it slightly, or it would be read back as that
  // height.
  for (int tries = 0; !own_colours_.empty() && tries < 256 && height_of(shade); ++tries) ++shade.green;
  return shade;
}

}  // namespace scree::io
