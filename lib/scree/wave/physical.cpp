#include "scree/wave/physical.hpp"

#include <fmt/format.h>

#include <numbers>

#include "scree/geometry/error.hpp"

namespace scree::wave {
namespace {

constexpr double kMostStepsInSample = 1 << 20;

// The root of c, if a step were a sample.
double courant_number(const Plate& plate, Index intervals, Index samples_per_second) {
  return bending_constant(plate) * std::pow(static_cast<double>(intervals) / plate.metres, 2) /
         static_cast<double>(samples_per_second);
}

double fewest_steps(double courant) { return std::ceil(courant / std::sqrt(largest_c({.is_plate = true}))); }

}  // namespace

Material material_named(std::string_view name) {
  if (name == "steel") return {};
  if (name == "aluminium" || name == "aluminum") return {69e9, 2700, 0.33};
  if (name == "brass") return {100e9, 8500, 0.34};
  if (name == "glass") return {70e9, 2500, 0.22};
  throw InputError(fmt::format("There is no material '{}'; choose steel, aluminium, brass or glass.", name));
}

double bending_constant(const Plate& plate) {
  const auto [young, density, poisson] = plate.material;
  check_poisson(poisson);
  // These are beyond any solid's, and catch gigapascals and grams.
  if (!(young >= 1e4 && young <= 1e13))
    throw InputError(
        fmt::format("Young's modulus must be from 1e4 to 1e13 pascals, not {}; steel's is 2e11.", young));
  if (!(density >= 25 && density <= 1e5))
    throw InputError(
        fmt::format("The density must be from 25 to 100000 kg/m^3, not {}; steel's is 7850.", density));
  if (!(plate.metres > 0 && std::isfinite(plate.metres)))
    throw InputError(fmt::format("A plate's width must be above 0, not {}.", plate.metres));
  if (!(plate.thickness > 0 && plate.thickness <= plate.metres / 10)) {
    throw InputError(fmt::format(
        "A thin plate's thickness must be above 0 and at most a tenth of its width, {:.6g} m, not {}.",
        plate.metres / 10, plate.thickness));
  }
  return plate.thickness * std::sqrt(young / (12 * density * (1 - poisson * poisson)));
}

Index usual_intervals(const Plate& plate, Index samples_per_second) {
  constexpr double kUpdatesForASecond = 4.5e8;
  constexpr Index kFewest = 16;
  constexpr Index kMost = 256;
  for (Index intervals = kMost; intervals > kFewest; intervals -= 2) {
    const double steps = fewest_steps(courant_number(plate, intervals, samples_per_second));
    const auto updates = static_cast<double>((intervals + 1) * (intervals + 1)) * steps;
    if (steps == 1 || updates * static_cast<double>(samples_per_second) <= kUpdatesForASecond)
      return intervals;
  }
  return kFewest;
}

Stepping with_decay(Stepping stepping, const Decay& decay) {
  Medium& medium = stepping.medium;
  const double rate = stepping.tempo.steps_per_second();
  const auto damping_for = [rate](double seconds, const char* what) {
    const double damping = damping_for_decay(seconds * rate);
    if (!(seconds > 0 && damping <= 1))
      throw InputError(
          fmt::format("The {} is too short: it must last at least 7 steps, {:.3g} s.", what, 7 / rate));
    return damping;
  };
  if (decay.seconds) medium.damping = damping_for(*decay.seconds, "decay");
  if (!decay.high_seconds) return stepping;

  const double high_damping = damping_for(*decay.high_seconds, "high decay");
  if (high_damping < medium.damping) {
    throw InputError(fmt::format(
        "High notes can't last longer than low ones: the high decay must be at most {:.6g} s, not {}.",
        damping_for_decay(rate) / medium.damping, *decay.high_seconds));
  }
  if (!(decay.high_hertz > 0 && decay.high_hertz < rate / 2)) {
    throw InputError(fmt::format("The high decay's frequency must be above 0 and below {} Hz, not {}.",
                                 rate / 2, decay.high_hertz));
  }
  medium.viscosity =
      viscosity_for(medium.damping, high_damping, 2 * std::numbers::pi * decay.high_hertz / rate);
  return stepping;
}

Stepping stable_with_decay(const Stepping& stepping, const Decay& decay) {
  const Index fewest = stepping.tempo.steps_per_sample;
  for (Index steps = fewest; static_cast<double>(steps) <= kMostStepsInSample; steps += 1 + steps / 1024) {
    Stepping shorter = stepping;
    shorter.tempo.steps_per_sample = steps;
    shorter.medium.c *= std::pow(static_cast<double>(fewest) / static_cast<double>(steps), 2);
    shorter = with_decay(shorter, decay);
    if (!(shorter.medium.viscosity > 0) || shorter.medium.c <= largest_c(shorter.medium)) return shorter;
  }
  throw InputError(fmt::format(
      "High notes that die so fast need more than {} steps a sample: give them longer.", kMostStepsInSample));
}

Stepping stepping_for(const Plate& plate, Index intervals, const Decay& decay, Index samples_per_second) {
  constexpr double kLeastCourantNumber = 1e-5;  // below this, rounding hides the lowest notes' force
  const double courant = courant_number(plate, intervals, samples_per_second);
  const double steps = fewest_steps(courant);
  if (!(steps <= kMostStepsInSample)) {
    throw InputError(fmt::format(
        "This plate needs {:.3g} steps a sample, and the limit is {}: check the units, or use fewer points.",
        steps, kMostStepsInSample));
  }
  if (!(courant >= kLeastCourantNumber)) {
    throw InputError(
        fmt::format("This plate is too slow for its grid: c would be {:.3g}, and the limit is {:.3g}. Check "
                    "the units, or use more points.",
                    courant * courant, kLeastCourantNumber * kLeastCourantNumber));
  }
  Medium medium{.is_plate = true, .poisson = plate.material.poisson};
  medium.c = std::min(largest_c(medium), std::pow(courant / steps, 2));
  return stable_with_decay({medium, {samples_per_second, static_cast<Index>(steps)}}, decay);
}

}  // namespace scree::wave
