// The sum and the maximum of doubles, with bits that don't depend on their order.
#pragma once

#include <array>
#include <cmath>
#include <span>

#include "scree/geometry/rect.hpp"

namespace scree::stencil::detail {

// The sum is kept exactly, in units of the least double, and is rounded once.
class Residuals {
 public:
  void add(std::span<const double> values);
  void add(const Residuals& other);
  // From a device. The units, of 2^`bit`, are those of the finite values.
  void add_units(Index count, Index bit);
  void add_extremes(double largest, double not_finite);

  // Both are NaN if any value is.
  double sum() const;
  double maximum() const { return has_nan_ ? NAN : maximum_ + 0.0; }

 private:
  using Wide = __int128_t;
  static constexpr Index kDigitBits = 32;

  std::array<Wide, 68> digits_{};  // each holds many carries
  double not_finite_ = 0;          // the sum of those values
  double maximum_ = -HUGE_VAL;
  bool has_nan_ = false;
};

}  // namespace scree::stencil::detail
