#include "scree/io/text_number.hpp"

#include <algorithm>
#include <charconv>
#include <string>

#include "scree/geometry/rect.hpp"

namespace scree::io {
namespace {

// Takes the sign off `text`. True for a minus.
bool take_sign(std::string_view& text) {
  const bool minus = text.starts_with('-');
  if (minus || text.starts_with('+')) text.remove_prefix(1);
  return minus;
}

std::string_view take_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && is_digit(text[count])) ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

// `text` must be an exponent and nothing else, or empty.
std::optional<Index> exponent_in(std::string_view text) {
  constexpr Index kBeyondAnyNumber = Index{1} << 40;
  if (text.empty()) return 0;
  if (text[0] != 'e' && text[0] != 'E' && text[0] != 'd' && text[0] != 'D') return std::nullopt;
  text.remove_prefix(1);
  const bool minus = take_sign(text);
  const std::string_view digits = take_digits(text);
  if (digits.empty() || !text.empty()) return std::nullopt;
  Index exponent = 0;
  for (const char digit : digits) exponent = std::min(10 * exponent + (digit - '0'), kBeyondAnyNumber);
  return minus ? -exponent : exponent;
}

std::string_view without_leading_zeros(std::string_view digits) {
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

std::string_view without_trailing_zeros(std::string_view digits) {
  return digits.substr(0, digits.find_last_not_of('0') + 1);
}

// The digits of both parts in a row, then `zeros` zeros, if that fits.
std::optional<std::uint64_t> join_digits(std::string_view first, std::string_view second, Index zeros) {
  std::uint64_t value = 0;
  const auto append = [&](char digit) {
    return !__builtin_mul_overflow(value, 10, &value) && !__builtin_add_overflow(value, digit - '0', &value);
  };
  bool fits = true;
  for (const char digit : first) fits = fits && append(digit);
  for (const char digit : second) fits = fits && append(digit);
  for (; fits && zeros > 0; --zeros) fits = append('0');
  return fits ? std::optional(value) : std::nullopt;
}

}  // namespace

TextNumber scan_number(std::string_view text) {
  TextNumber number;
  const bool minus = take_sign(text);
  std::string_view units = take_digits(text);
  std::string_view decimals;
  if (text.starts_with('.') || text.starts_with(',')) {
    number.mark = text[0];
    text.remove_prefix(1);
    decimals = take_digits(text);
  }
  const std::optional<Index> exponent = exponent_in(text);
  if (!exponent || (units.empty() && decimals.empty())) return {};
  number.may_be_grouped =
      text.empty() && decimals.size() == 3 && !units.empty() && units.size() <= 3 && units[0] != '0';

  number.kind = TextNumber::Kind::whole;
  units = without_leading_zeros(units);
  decimals = without_trailing_zeros(decimals);
  if (units.empty() && decimals.empty()) return number;
  number.negative = minus;

  const Index integer_digits = *exponent + std::ssize(units);
  const Index leading_zeros =
      units.empty() ? std::ssize(decimals) - std::ssize(without_leading_zeros(decimals)) : 0;
  number.below_one = integer_digits <= leading_zeros;
  if (decimals.empty()) units = without_trailing_zeros(units);
  const Index zeros = integer_digits - std::ssize(units) - std::ssize(decimals);
  if (zeros < 0) {
    number.kind = TextNumber::Kind::fraction;
  } else if (const auto magnitude = join_digits(units, decimals, zeros)) {
    number.magnitude = *magnitude;
  } else {
    number.kind = TextNumber::Kind::beyond_64_bits;
  }
  return number;
}

std::optional<double> nearest_real(std::string_view text, const TextNumber& number) {
  const double sign = take_sign(text) ? -1 : 1;
  if (number.kind == TextNumber::Kind::whole) return sign * static_cast<double>(number.magnitude);
  double value = 0;
  auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
  if (parsed.ptr != text.data() + text.size()) {
    std::string plain(text);
    for (char& letter : plain) letter = letter == ',' ? '.' : letter == 'd' || letter == 'D' ? 'e' : letter;
    parsed = std::from_chars(plain.data(), plain.data() + plain.size(), value);
  }
  if (parsed.ec == std::errc()) return sign * value;
  return number.below_one ? std::optional(sign * 0) : std::nullopt;
}

}  // namespace scree::io
