// Parses numbers in the many forms that text files use. Whole numbers are read exactly, up to 64 bits.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace scree::io {

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

struct TextNumber {
  enum class Kind : std::uint8_t { none, whole, fraction, beyond_64_bits };

  std::uint64_t magnitude = 0;  // valid only if `kind` is `whole`
  Kind kind = Kind::none;
  bool negative = false;        // false for -0
  bool below_one = false;       // the magnitude is strictly between 0 and 1
  char mark = 0;                // the decimal point or comma, if any
  bool may_be_grouped = false;  // the mark could set off thousands, as in 1,000
};

// Takes 4, +4, 4.0, 4,0, .5, 4e0 and Fortran's 4D0.
TextNumber scan_number(std::string_view text);

// A short cut for bare digits, which fill most files. False for anything else.
inline bool scan_short_integer(std::string_view text, std::uint64_t& value) {
  constexpr std::size_t kSafeDigits = 19;
  value = 0;
  for (const char letter : text) {
    if (!is_digit(letter)) return false;
    value = 10 * value + (letter - '0');
  }
  return !text.empty() && text.size() <= kSafeDigits;
}

// The nearest double to `text`, which scanned as `number`. Empty if it is too large for one.
std::optional<double> nearest_real(std::string_view text, const TextNumber& number);

}  // namespace scree::io
