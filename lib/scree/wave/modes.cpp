#include "scree/wave/modes.hpp"

#include <numbers>

namespace scree::wave {
namespace {

double stiffness(Index half_waves, Index intervals) {
  return std::pow(
      std::sin(std::numbers::pi * static_cast<double>(half_waves) / static_cast<double>(2 * intervals)), 2);
}

// Each zero of each J_m up to `largest`, as the `frequency` of a mode. They are more than 3 apart.
std::vector<Mode> bessel_zeros(double largest) {
  std::vector<Mode> zeros;
  for (int m = 0; m < largest; ++m) {
    Index n = 0;
    for (int x = m + 1; x < largest; ++x) {
      double low = x;
      double high = x + 1;
      const bool positive = jn(m, low) > 0;
      if (positive == (jn(m, high) > 0)) continue;
      for (int halving = 0; halving < 52; ++halving) {
        const double middle = (low + high) / 2;
        (positive == (jn(m, middle) > 0) ? low : high) = middle;
      }
      zeros.push_back({m, ++n, low});
    }
  }
  return zeros;
}

double radius_of(Extent intervals) {
  return static_cast<double>(std::min(intervals.width, intervals.height)) / 2;
}

}  // namespace

double rectangle_frequency(Extent intervals, const Medium& medium, Index m, Index n) {
  return mode_frequency(medium, stiffness(m, intervals.height) + stiffness(n, intervals.width));
}

Modes::Modes(Outline outline, Extent intervals, const Medium& medium)
    : outline_(outline), intervals_(intervals), medium_(medium) {
  // Beyond these, a wave is too few points long, or the modes are too close to tell apart.
  constexpr double kLargestWaveNumber = 0.6;
  constexpr double kLargestZero = 64;
  if (outline == Outline::disc)
    bessel_zeros_ = bessel_zeros(std::min(kLargestZero, kLargestWaveNumber * radius_of(intervals)));
}

std::optional<Mode> Modes::identify(double frequency, double tolerance) const {
  const std::vector<Mode> fitting = outline_ == Outline::rectangle
                                        ? on_rectangle(frequency - tolerance, frequency + tolerance)
                                        : on_disc(frequency, tolerance);
  if (fitting.empty()) return std::nullopt;
  Mode nearest = *std::min_element(fitting.begin(), fitting.end(), [&](const Mode& a, const Mode& b) {
    return std::abs(a.frequency - frequency) < std::abs(b.frequency - frequency);
  });
  nearest.rivals = std::ssize(fitting) - 1;
  return nearest;
}

std::vector<Mode> Modes::on_rectangle(double low, double high) const {
  std::vector<Mode> fitting;
  Index first = intervals_.width;  // the lowest n that reaches `low`, which only falls as m rises
  for (Index m = 1; m < intervals_.height; ++m) {
    const auto frequency = [&](Index n) { return rectangle_frequency(intervals_, medium_, m, n); };
    while (first > 1 && frequency(first - 1) >= low) --first;
    for (Index n = first; n < intervals_.width && frequency(n) <= high; ++n)
      fitting.push_back({m, n, frequency(n)});
  }
  return fitting;
}

std::vector<Mode> Modes::on_disc(double frequency, double tolerance) const {
  const double radius = radius_of(intervals_);
  std::vector<Mode> fitting;
  for (Mode mode : bessel_zeros_) {
    const double wave_number = mode.frequency / radius;
    mode.frequency = mode_frequency(medium_, wave_number * wave_number / 4);
    // The rim is known to a fifth of a point, and on the grid short waves are slow.
    const double error = mode.frequency * (0.2 / radius + wave_number * wave_number / 24);
    if (std::abs(mode.frequency - frequency) <= tolerance + error) fitting.push_back(mode);
  }
  return fitting;
}

}  // namespace scree::wave
