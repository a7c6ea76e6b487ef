#include "scree/sandpile/head_start/forecast.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace scree::sandpile {
namespace {

// Odd, so that the centre is one of them.
constexpr Index kSamplesAcross = 63;
// Doubling the side multiplies an odometer, and so a given error in density, by this.
constexpr double kOdometerGrowth = 4;

struct Range {
  double spread() const { return highest - lowest; }

  double lowest = 0;
  double highest = 0;
};

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

std::vector<double> sample_odometer(const Odometer& odometer, const Fold& fold, Index layers) {
  const auto place = [](Index sample, Index cells) { return (sample + 1) * cells / (kSamplesAcross + 1); };
  std::vector<double> samples;
  for (Index row = 0; row < kSamplesAcross; ++row) {
    for (Index column = 0; column < kSamplesAcross; ++column) {
      // In a solid, the layer follows from both, in steps that spread the samples and keep the centre.
      const Index deeper = place((8 * row + 20 * column + 45) % kSamplesAcross, layers);
      const Index height = fold.whole.height / layers;
      Index down = deeper * height + fold.kept_row(place(row, height));
      Index across = fold.kept_column(place(column, fold.whole.width));
      if (fold.diagonal && across < down) std::swap(down, across);
      const auto* count = odometer.find<std::uint64_t>(down, across);
      samples.push_back(count != nullptr ? static_cast<double>(*count) : 0);
    }
  }
  odometer.ranks().reduce(std::span(samples), runtime::Reduction::bit_or);
  return samples;
}

// The errors of most starts jump about, in proportion to the side. A correction costs as much as a margin of
// a sixth of it.
double Forecast::overshoot(Extent cells) const {
  const double busy_side = std::min(std::sqrt(busy_share * static_cast<double>(cells.cells())),
                                    static_cast<double>(std::min(cells.width, cells.height)));
  return std::max(least_overshoot, busy_side / (error.empty() ? 4 : 10));
}

void Forecast::learn(const std::vector<double>& guess, const std::vector<double>& exact, Index side) {
  error.resize(guess.size());
  std::vector<double> latest(guess.size());
  for (std::size_t i = 0; i < latest.size(); ++i)
    latest[i] = guess[i] - exact[i] + drift * kOdometerGrowth * error[i];
  // Of the last error, had its guess been made with that drift.
  const auto range_with = [&](double tried) {
    Range range;
    for (std::size_t i = 0; i < latest.size(); ++i) {
      range.highest = std::max(range.highest, latest[i] - tried * kOdometerGrowth * error[i]);
      range.lowest = std::min(range.lowest, latest[i] - tried * kOdometerGrowth * error[i]);
    }
    return range;
  };

  const double spread = range_with(0).spread();
  const double overlap = dot(latest, error);
  if (spread > static_cast<double>(side) &&
      overlap > 0.9 * std::sqrt(dot(latest, latest) * dot(error, error))) {
    // The error keeps its shape and outgrows the side, as in a pile, to which these figures are fitted. A
    // level that is off by chance spoils two errors in opposite ways, so a small drift follows a large one.
    drift = 0.77 / std::cbrt(std::clamp(overlap / dot(error, error) / kOdometerGrowth, 0.5, 1.5));
    least_overshoot = 0.13 * drift * kOdometerGrowth * spread;
  } else {
    // The toppling takes time in proportion to the spread. A small gain is as likely to be chance.
    drift = range_with(0.5).spread() < 0.7 * spread ? 0.5 : 0;
    // A running mean of half as much again as was needed, doubled with the side.
    least_overshoot = 2 * std::midpoint(least_overshoot, 1.5 * range_with(drift).highest);
  }
  const auto at_rest = std::count(exact.begin(), exact.end(), 0.0);
  busy_share = 1 - static_cast<double>(at_rest) / static_cast<double>(exact.size());
  error = std::move(latest);
}

}  // namespace scree::sandpile
