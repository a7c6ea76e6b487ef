#include "scree/wave/medium.hpp"

#include <fmt/format.h>

#include "scree/geometry/error.hpp"

namespace scree::wave {
namespace {

constexpr double kStiffest = 0.5;

}  // namespace

void check(const Medium& medium) {
  if (!(medium.c > 0 && medium.c <= kStiffest)) {
    throw InputError(
        fmt::format("c must be above 0 and at most 0.5 for the steps to be stable, not {}.", medium.c));
  }
  if (!(medium.damping >= 0 && medium.damping <= 1)) {
    throw InputError(fmt::format("The damping must be from 0 to 1 a step, not {}.", medium.damping));
  }
}

Weights weights_of(const Medium& medium) {
  const double inertia = 1 + std::exp(-2 * medium.damping);
  const double own = inertia * (1 - 2 * medium.c);
  return {.own = own, .memory = inertia - 1, .coupling = (inertia - own) / 4};
}

double mode_frequency(const Medium& medium, double stiffness) {
  // cos(frequency) = (1 - 2 c stiffness) cosh(damping), rearranged to keep the digits of a low note.
  const double half_sine_squared =
      medium.c * stiffness * std::cosh(medium.damping) - std::pow(std::sinh(medium.damping / 2), 2);
  return 2 * std::asin(std::sqrt(std::clamp(half_sine_squared, 0.0, 1.0)));
}

double damping_for_decay(double steps) { return std::log(1000.0) / steps; }

StableStep stable_step(double metres, double metres_per_second, Index intervals, Index samples_per_second) {
  constexpr double kMostStepsPerSample = 1 << 16;
  constexpr double kFewestPointsPerSample = 1e-4;  // below this, c loses half its digits beside 2
  const double points_per_sample =
      metres_per_second / metres * static_cast<double>(intervals) / static_cast<double>(samples_per_second);
  const double steps = std::ceil(points_per_sample / std::sqrt(kStiffest));
  if (!(points_per_sample >= kFewestPointsPerSample && steps <= kMostStepsPerSample)) {
    throw InputError(
        fmt::format("At {} m/s on {} m, a wave crosses {:.3g} points a sample, which is too {}: check the "
                    "units and the size.",
                    metres_per_second, metres, points_per_sample, points_per_sample < 1 ? "few" : "many"));
  }
  return {std::min(kStiffest, std::pow(points_per_sample / steps, 2)), static_cast<Index>(steps)};
}

}  // namespace scree::wave
