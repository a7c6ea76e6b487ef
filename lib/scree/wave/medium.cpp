#include "scree/wave/medium.hpp"

#include <fmt/format.h>

#include "scree/geometry/error.hpp"

namespace scree::wave {
namespace {

constexpr double kStiffest = 0.5;

}  // namespace

double largest_c(const Medium& medium) {
  return (medium.is_plate ? kStiffest / 8 : kStiffest) / (1 + 2 * medium.viscosity);
}

void check(const Medium& medium) {
  if (!(medium.viscosity >= 0 && std::isfinite(medium.viscosity)))
    throw InputError(fmt::format("The viscosity must be 0 or more, not {}.", medium.viscosity));
  if (!(medium.c > 0 && medium.c <= largest_c(medium))) {
    throw InputError(fmt::format("c must be above 0 and at most {} for {} steps to be stable{}, not {}.",
                                 largest_c(medium), medium.is_plate ? "a plate's" : "the",
                                 medium.viscosity > 0 ? " with this loss of high notes" : "", medium.c));
  }
  if (!(medium.damping >= 0 && medium.damping <= 1)) {
    throw InputError(fmt::format("The damping must be from 0 to 1 a step, not {}.", medium.damping));
  }
  check_poisson(medium.poisson);
}

void check_poisson(double poisson) {
  if (!(poisson > -1 && poisson <= 0.5))
    throw InputError(fmt::format("Poisson's ratio must be above -1 and at most 0.5, not {}.", poisson));
}

Weights weights_of(const Medium& medium, Edges edges) {
  const double inertia = 1 + std::exp(-2 * medium.damping);
  if (medium.is_plate || medium.viscosity != 0) {
    return {inertia,
            inertia - 1,
            (medium.is_plate ? -medium.c : medium.c) * inertia / 2,
            medium.viscosity,
            medium.is_plate,
            medium.poisson,
            edges};
  }
  const double own = inertia * (1 - 2 * medium.c);
  return {.own = own, .memory = inertia - 1, .coupling = (inertia - own) / 4};
}

// A mode steps by next = (1 + m) now - m before - (1 + m) c eigenvalue z / 2, where m = e^(-2 damping) and z
// is as in point.hpp. This and `viscosity_for` solve that in forms that keep the digits of a low note.
double eigenfrequency(const Medium& medium, double eigenvalue) {
  const double pull = medium.c * eigenvalue * std::cosh(medium.damping);
  const double lost = pull * medium.viscosity * std::exp(medium.damping);
  if (lost >= 1) return 0;
  const double more_damping = -std::log1p(-lost) / 2;
  const double half_sine_squared =
      pull / 4 * std::exp(more_damping) - std::pow(std::sinh((medium.damping + more_damping) / 2), 2);
  return 2 * std::asin(std::sqrt(std::clamp(half_sine_squared, 0.0, 1.0)));
}

double mode_frequency(const Medium& medium, double stiffness) {
  return eigenfrequency(medium, medium.is_plate ? 16 * stiffness * stiffness : 4 * stiffness);
}

double viscosity_for(double damping, double high_damping, double frequency) {
  return std::exp(high_damping - 2 * damping) * -std::expm1(2 * (damping - high_damping)) /
         (4 * (std::pow(std::sin(frequency / 2), 2) + std::pow(std::sinh(high_damping / 2), 2)));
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
