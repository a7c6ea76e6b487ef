#include "scree/wave/modes.hpp"

#include <numbers>

#include "scree/wave/plate_modes.hpp"

namespace scree::wave {
namespace {

double stiffness(Index half_waves, Index intervals) {
  return std::pow(
      std::sin(std::numbers::pi * static_cast<double>(half_waves) / static_cast<double>(2 * intervals)), 2);
}

// Beyond this, a wave is too few points long for the continuum to say much.
constexpr double kLargestWaveNumber = 0.6;

// It is zero if x is the radius times the wave number of a disc's mode with m nodal diameters.
double at_rim(bool is_plate, int m, double x) {
  return is_plate ? jn(m, x) * std::cyl_bessel_i(m + 1, x) + jn(m + 1, x) * std::cyl_bessel_i(m, x)
                  : jn(m, x);
}

// Each such zero up to `largest`, as the `frequency` of a mode. They are more than 3 apart.
std::vector<Mode> bessel_zeros(bool is_plate, double largest) {
  std::vector<Mode> zeros;
  for (int m = 0; m < largest; ++m) {
    Index n = 0;
    for (int x = m + 1; x < largest; ++x) {
      double low = x;
      double high = x + 1;
      const bool positive = at_rim(is_plate, m, low) > 0;
      if (positive == (at_rim(is_plate, m, high) > 0)) continue;
      for (int halving = 0; halving < 52; ++halving) {
        const double middle = (low + high) / 2;
        (positive == (at_rim(is_plate, m, middle) > 0) ? low : high) = middle;
      }
      zeros.push_back({m, ++n, low});
    }
  }
  return zeros;
}

}  // namespace

double rectangle_frequency(Extent intervals, const Medium& medium, Index m, Index n) {
  return mode_frequency(medium, stiffness(m, intervals.height) + stiffness(n, intervals.width));
}

Modes::Modes(Outline outline, Extent intervals, const Medium& medium, Edges edges)
    : intervals_(intervals),
      medium_(medium),
      has_formula_(outline == Outline::rectangle && edges == Edges::supported) {
  if (outline == Outline::disc) add_disc_modes();
  if (outline == Outline::rectangle && !has_formula_) add_plate_modes(edges);
}

void Modes::add_disc_modes() {
  constexpr double kLargestZero = 64;  // beyond which the modes are too close to tell apart
  const double radius = static_cast<double>(std::min(intervals_.width, intervals_.height)) / 2;
  for (Mode mode : bessel_zeros(medium_.is_plate, std::min(kLargestZero, kLargestWaveNumber * radius))) {
    const double wave_number = mode.frequency / radius;
    mode.frequency = mode_frequency(medium_, wave_number * wave_number / 4);
    // The rim is known to a fifth of a point, and on the grid short waves are slow. A plate's frequency goes
    // as the square of a membrane's.
    const double error = (medium_.is_plate ? 2 : 1) * (0.2 / radius + wave_number * wave_number / 24);
    listed_.push_back({mode, mode.frequency, mode.frequency * error});
  }
}

void Modes::add_plate_modes(Edges edges) {
  for (const auto [m, n, wave_number] : plate_modes(intervals_, edges, medium_.poisson)) {
    if (wave_number > kLargestWaveNumber) continue;
    const double frequency = mode_frequency(medium_, wave_number * wave_number / 4);
    // The grid lowers a note by more than some lie apart. It does so as it would a beam's along each axis,
    // whose ends add to the error of a plane wave.
    double lowered = 0;
    for (const auto& [count, length] : {std::pair{m, intervals_.height}, {n, intervals_.width}}) {
      const double half_waves =
          std::max(0.0, static_cast<double>(count) + (edges == Edges::free ? -0.5 : 0.5));
      const double along = std::numbers::pi * half_waves / static_cast<double>(length);
      lowered +=
          std::pow(along, 3) * (along / 12 + 0.5 / static_cast<double>(length)) / (wave_number * wave_number);
    }
    listed_.push_back(
        {{m, n, frequency}, frequency * (1 - lowered), frequency * wave_number * wave_number / 24});
  }
}

std::optional<Mode> Modes::identify(double frequency, double tolerance) const {
  const auto distance = [frequency](const Expected& each) { return std::abs(each.on_grid - frequency); };
  std::vector<Expected> fitting;
  if (has_formula_) fitting = on_rectangle(frequency - tolerance, frequency + tolerance);
  std::ranges::copy_if(listed_, std::back_inserter(fitting),
                       [&](const Expected& each) { return distance(each) <= tolerance + each.error; });
  if (fitting.empty()) return std::nullopt;
  Mode nearest = std::ranges::min(fitting, {}, distance).mode;
  nearest.rivals = std::ssize(fitting) - 1;
  return nearest;
}

std::vector<Modes::Expected> Modes::on_rectangle(double low, double high) const {
  std::vector<Expected> fitting;
  Index first = intervals_.width;  // the lowest n that reaches `low`, which only falls as m rises
  for (Index m = 1; m < intervals_.height; ++m) {
    const auto frequency = [&](Index n) { return rectangle_frequency(intervals_, medium_, m, n); };
    while (first > 1 && frequency(first - 1) >= low) --first;
    for (Index n = first; n < intervals_.width && frequency(n) <= high; ++n)
      fitting.push_back({{m, n, frequency(n)}, frequency(n)});
  }
  return fitting;
}

}  // namespace scree::wave
