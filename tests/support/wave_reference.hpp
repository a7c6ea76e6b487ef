// The wave's update, sharing no code with its kernels.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <vector>

#include "codelets/wave/point.hpp"
#include "scree/geometry/rect.hpp"

namespace scree::test {

using wave::Point;
using Points = std::vector<Point>;

inline bool same_bits(const Points& a, const Points& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](Point one, Point other) {
    return std::bit_cast<std::array<std::uint64_t, 2>>(one) ==
           std::bit_cast<std::array<std::uint64_t, 2>>(other);
  });
}

// The update as point.hpp states it, in the way of a device that has no mode for flushing.
inline void step_by_the_book(Points& points, Index width, const wave::Weights& weights) {
  const auto flush = [](double value) {
    return std::abs(value) < DBL_MIN ? std::copysign(0.0, value) : value;
  };
  const Points old = points;
  for (Index i = width; i + width < std::ssize(old); ++i) {
    if (i % width == 0 || i % width == width - 1 || old[i].clamped()) continue;
    const double sum =
        flush(flush(old[i - width].now + old[i - 1].now) + flush(old[i + 1].now + old[i + width].now));
    const double rest = flush(std::fma(weights.own, old[i].now, -flush(weights.memory * old[i].before)));
    points[i] = {flush(std::fma(weights.coupling, sum, rest)), old[i].now};
  }
}

}  // namespace scree::test
