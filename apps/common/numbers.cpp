#include "apps/common/numbers.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <optional>
#include <string>

#include "scree/geometry/error.hpp"
#include "scree/io/text_number.hpp"

namespace scree::apps {
namespace {

// Wide enough that a product of two values up to kTooLarge can't wrap.
__extension__ using Wide = unsigned __int128;
constexpr Wide kTooLarge = Wide{1} << 63;

std::optional<Wide> digits(std::string_view text) {
  if (text.empty() || text.find_first_not_of("0123456789") != std::string_view::npos) return std::nullopt;
  Wide value = 0;
  for (const char digit : text) value = std::min(kTooLarge, 10 * value + (digit - '0'));
  return value;
}

Wide times_power(Wide value, Wide base, Wide exponent) {
  for (Wide i = 0; i < std::min<Wide>(exponent, 64); ++i) value = std::min(kTooLarge, value * base);
  return value;
}

std::optional<Wide> whole_number(std::string_view text) {
  if (const auto caret = text.find('^'); caret != std::string_view::npos) {
    const auto base = digits(text.substr(0, caret));
    const auto exponent = digits(text.substr(caret + 1));
    return base && exponent ? std::optional(times_power(1, *base, *exponent)) : std::nullopt;
  }

  const io::TextNumber number = io::scan_number(text);
  if (text.find_first_of(",dD") != std::string_view::npos || text.starts_with('+') || text.starts_with('-'))
    return std::nullopt;
  if (number.kind == io::TextNumber::Kind::beyond_64_bits) return kTooLarge;
  return number.kind == io::TextNumber::Kind::whole
             ? std::optional(std::min<Wide>(kTooLarge, number.magnitude))
             : std::nullopt;
}

}  // namespace

Index parse_count(std::string_view text, std::string_view flag, Index least) {
  const auto value = whole_number(text);
  if (value == kTooLarge) throw InputError(fmt::format("{} {} is too large.", flag, text));
  if (!value || static_cast<Index>(*value) < least) {
    throw InputError(fmt::format("{} takes a whole number from {}, not '{}'.", flag, least, text));
  }
  return static_cast<Index>(*value);
}

std::uint64_t parse_seed(std::string_view text) {
  std::uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  return error == std::errc() && end == text.data() + text.size() ? seed : parse_count(text, "--seed");
}

double parse_real(std::string_view text, std::string_view flag) {
  const std::string_view bare = text.substr(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
  double value = 0;
  const auto [end, error] = std::from_chars(bare.data(), bare.data() + bare.size(), value);
  if (error != std::errc() || end != bare.data() + bare.size() || !std::isfinite(value)) {
    throw InputError(fmt::format("{} takes a finite number such as 0.25, not '{}'.", flag, text));
  }
  return value;
}

Extent parse_extent(std::string_view text, std::string_view flag, Index least) {
  const auto cross = text.find_first_of("xX");
  const std::string_view width = text.substr(0, cross);
  const std::string_view height = cross == std::string_view::npos ? text : text.substr(cross + 1);
  if (!whole_number(width) || !whole_number(height)) {
    throw InputError(fmt::format("{} takes a size such as 512 or 640x480, not '{}'.", flag, text));
  }
  return {parse_count(width, flag, least), parse_count(height, flag, least)};
}

}  // namespace scree::apps
