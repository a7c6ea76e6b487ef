#include "scree/stencil/residuals.hpp"

#include <bit>

namespace scree::stencil::detail {

// Neighbours mostly fall on one digit, which then stays in registers.
void Residuals::add(std::span<const double> values) {
  constexpr std::uint64_t kHiddenBit = std::uint64_t{1} << 52;
  Index digit = 0;
  Wide run = 0;
  double largest = maximum_;
  for (const double value : values) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    const auto exponent = static_cast<Index>(bits >> 52 & 0x7ff);
    if (exponent == 0x7ff) {
      add_extremes(value, value);
      continue;
    }
    largest = std::max(largest, value);
    const auto size = static_cast<Index>((bits & (kHiddenBit - 1)) | (exponent > 0 ? kHiddenBit : 0));
    const Index shift = std::max<Index>(exponent - 1, 0);
    if (shift / kDigitBits != digit) {
      digits_[digit] += run;
      digit = shift / kDigitBits;
      run = 0;
    }
    run += static_cast<Wide>(std::signbit(value) ? -size : size) * (Index{1} << shift % kDigitBits);
  }
  digits_[digit] += run;
  maximum_ = std::max(maximum_, largest);
}

void Residuals::add(const Residuals& other) {
  for (std::size_t i = 0; i < digits_.size(); ++i) digits_[i] += other.digits_[i];
  not_finite_ += other.not_finite_;
  maximum_ = std::max(maximum_, other.maximum_);
  has_nan_ = has_nan_ || other.has_nan_;
}

void Residuals::add_units(Index count, Index bit) {
  digits_[bit / kDigitBits] += static_cast<Wide>(count) * (Index{1} << bit % kDigitBits);
}

void Residuals::add_extremes(double largest, double not_finite) {
  not_finite_ += not_finite;
  has_nan_ = has_nan_ || std::isnan(largest);
  maximum_ = std::max(maximum_, largest);
}

double Residuals::sum() const {
  if (not_finite_ != 0) return std::isnan(not_finite_) ? NAN : not_finite_;
  // Afterwards only the top digit can be negative.
  const auto carried = [this](int sign) {
    auto digits = digits_;
    Wide carry = 0;
    for (Wide& digit : digits) {
      const Wide whole = sign * digit + carry;
      carry = &digit == &digits.back() ? 0 : whole >> kDigitBits;
      digit = whole - carry * (Wide{1} << kDigitBits);
    }
    return digits;
  };
  const int sign = carried(1).back() < 0 ? -1 : 1;
  const auto digits = carried(sign);
  // Three digits have more bits than a double. Of the rest, the rounding needs only whether they are zeros.
  Index lowest = std::ssize(digits);
  Wide top = 0;
  while (lowest > 0 && top >> 2 * kDigitBits == 0) top = top << kDigitBits | digits[--lowest];
  if (std::any_of(digits.begin(), digits.begin() + lowest, [](Wide digit) { return digit != 0; })) top |= 1;
  return sign * std::ldexp(static_cast<double>(top), static_cast<int>(lowest * kDigitBits - 1074));
}

}  // namespace scree::stencil::detail
