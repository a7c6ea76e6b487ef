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

inline double flush(double value) { return std::abs(value) < DBL_MIN ? std::copysign(0.0, value) : value; }
inline double fused(double a, double b, double c) { return flush(std::fma(a, b, c)); }

inline double sum_round(const double* x, Index width) {
  return flush(flush(x[-width] + x[-1]) + flush(x[1] + x[width]));
}

inline void two_stages_by_the_book(Points& points, Index width, const wave::Weights& weights) {
  const Index count = std::ssize(points);
  const bool is_free = weights.edges == wave::Edges::free;
  const double poisson = weights.poisson;
  // The offsets that lead inward from each edge that a point is on.
  const auto inwards = [&](Index i) {
    std::vector<Index> offsets;
    if (i < width || i >= count - width) offsets.push_back(i < width ? width : -width);
    if (i % width == 0 || i % width == width - 1) offsets.push_back(i % width == 0 ? 1 : -1);
    return offsets;
  };
  const auto beside = [&](Index inward) { return std::abs(inward) == 1 ? width : 1; };
  const auto along = [](double centre, double one, double other) {
    return fused(-2, centre, flush(one + other));
  };

  std::vector<double> z;
  for (const Point point : points) {
    const bool is_viscous = weights.viscosity != 0 && !point.clamped();
    z.push_back(is_viscous ? fused(weights.viscosity, flush(point.now - point.before), point.now)
                           : point.now);
  }
  std::vector<double> moment = weights.is_plate ? std::vector<double>(count) : z;
  for (Index i = 0; weights.is_plate && i < count; ++i) {
    const std::vector<Index> in = inwards(i);
    if (in.empty()) moment[i] = fused(-4, z[i], sum_round(&z[i], width)) * (points[i].clamped() ? 2 : 1);
    if (in.size() != 1) continue;
    if (weights.edges == wave::Edges::clamped) moment[i] = 2 * z[i + in[0]];
    if (is_free) moment[i] = flush((1 - poisson) * along(z[i], z[i - beside(in[0])], z[i + beside(in[0])]));
  }
  const auto twist = [&](Index i, Index inward) {
    return fused(1 + poisson, moment[i], flush(2 * (1 - poisson) * flush(z[i + inward] - z[i])));
  };
  for (Index i = 0; i < count; ++i) {
    const std::vector<Index> in = inwards(i);
    if (points[i].clamped() || (!in.empty() && !is_free)) continue;
    const double rest = fused(weights.own, points[i].now, -flush(weights.memory * points[i].before));
    double force = 0;
    if (in.empty()) {
      force = fused(-4, moment[i], sum_round(&moment[i], width));
    } else if (in.size() == 1) {
      force = fused(2, flush(moment[i + in[0]] - moment[i]),
                    along(twist(i, in[0]), twist(i - beside(in[0]), in[0]), twist(i + beside(in[0]), in[0])));
    } else {
      force = 2 * flush(flush(twist(i + in[1], in[0]) - twist(i, in[0])) +
                        flush(twist(i + in[0], in[1]) - twist(i, in[1])));
    }
    points[i] = {fused(weights.coupling, force, in.empty() ? rest : rest + 0.0), points[i].now};
  }
}

// The update as point.hpp states it, in the way of a device that has no mode for flushing.
inline void step_by_the_book(Points& points, Index width, const wave::Weights& weights) {
  if (weights.stages() == 2) return two_stages_by_the_book(points, width, weights);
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
