#include "scree/io/text_number.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

namespace scree::io {
namespace {

template <class Real>
std::errc parse(std::string_view text, Real& value) {
  const auto read = [&](std::string_view plain) {
    const auto [end, error] = std::from_chars(plain.begin(), plain.end(), value);
    return end == plain.end() && std::isfinite(value) ? error : std::errc::invalid_argument;
  };
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (const std::errc error = read(text); error != std::errc::invalid_argument) return error;
  std::string plain(text);
  for (char& one : plain) one = one == ',' ? '.' : one == 'd' || one == 'D' ? 'e' : one;
  return read(plain);
}

// Counts the digits from the first that is not 0 to the last that is not 0.
std::ptrdiff_t significant_digits(std::string_view digits) {
  const auto counts = [](char one) { return one > '0' && one <= '9'; };
  const auto* first = std::find_if(digits.begin(), digits.end(), counts);
  return std::count_if(first, std::max(first, std::find_if(digits.rbegin(), digits.rend(), counts).base()),
                       is_digit);
}

}  // namespace

TextNumber scan_number(std::string_view text) {
  using Kind = TextNumber::Kind;
  double value = 0;
  const std::errc error = parse(text, value);
  if (error == std::errc::invalid_argument) return {};
  const bool minus = text[0] == '-';
  text.remove_prefix(minus || text[0] == '+' ? 1 : 0);
  const std::string_view mantissa(text.begin(),
                                  std::find_if(text.begin(), text.end(), [](char one) { return one > '9'; }));
  const std::size_t units = std::find_if_not(mantissa.begin(), mantissa.end(), is_digit) - mantissa.begin();
  TextNumber number{.mark = units < mantissa.size() ? text[units] : '\0'};
  number.may_be_grouped = mantissa == text && units + 4 == text.size() && units - 1 < 3 && text[0] != '0';

  double size = std::abs(value);
  if (error != std::errc())  // it is too small or too large
    size = text.find('-') != std::string_view::npos || (text[0] < '1' && mantissa == text) ? 0.5 : HUGE_VAL;
  number.negative = minus && size > 0;
  number.below_one = size > 0 && size < 1;
  long double exact = size;
  static_assert(std::numeric_limits<long double>::digits >= 64, "Every count must be exact.");
  if (size >= 0x1p53 && size <= 0x1p64) parse(text, exact);
  if (exact < 0x1p64) number.magnitude = size < 0x1p53 ? std::uint64_t(size) : std::uint64_t(exact);
  // The number is whole if the text has no more significant digits than the integer that it converted to.
  const bool whole = significant_digits(mantissa) == significant_digits(std::to_string(number.magnitude));
  number.kind = exact >= 0x1p64 ? Kind::beyond_64_bits : whole ? Kind::whole : Kind::fraction;
  return number;
}

std::optional<double> nearest_real(std::string_view text, const TextNumber& number) {
  double value = number.negative ? -0.0 : 0.0;
  return parse(text, value) == std::errc() || number.below_one ? std::optional(value) : std::nullopt;
}

}  // namespace scree::io
