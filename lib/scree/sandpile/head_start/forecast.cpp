#include "scree/sandpile/head_start/forecast.hpp"

#include <algorithm>
#include <cmath>

namespace scree::sandpile {
namespace {

// Odd, so that the centre is one of them.
constexpr Index kSamplesAcross = 63;
// Doubling the side multiplies an odometer, and so a given error in density, by this.
constexpr double kOdometerGrowth = 4;

}  // namespace

std::vector<double> sample_odometer(const Odometer& odometer, const Fold& fold) {
  const auto place = [](Index sample, Index cells) { return (sample + 1) * cells / (kSamplesAcross + 1); };
  std::vector<double> samples;
  for (Index row = 0; row < kSamplesAcross; ++row) {
    for (Index column = 0; column < kSamplesAcross; ++column) {
      Index down = fold.kept_row(place(row, fold.whole.height));
      Index across = fold.kept_column(place(column, fold.whole.width));
      if (fold.diagonal && across < down) std::swap(down, across);
      const auto* count = odometer.find<std::uint64_t>(down, across);
      samples.push_back(count != nullptr ? static_cast<double>(*count) : 0);
    }
  }
  odometer.ranks().reduce(std::span(samples), runtime::Reduction::bit_or);
  return samples;
}

// The errors of patterned starts jump about, up to a quarter of the side, and a correction costs more than
// that.
double Forecast::overshoot(Extent cells) const {
  const double busy_side = std::min(std::sqrt(busy_share * static_cast<double>(cells.cells())),
                                    static_cast<double>(std::min(cells.width, cells.height)));
  return std::max(least_overshoot, busy_side / 4);
}

void Forecast::learn(const std::vector<double>& guess, const std::vector<double>& exact) {
  error.resize(guess.size());
  std::vector<double> latest(guess.size());
  for (std::size_t i = 0; i < latest.size(); ++i)
    latest[i] = guess[i] - exact[i] + drift * kOdometerGrowth * error[i];

  // The toppling takes time in proportion to the spread of the error, so take the drift that would have left
  // least.
  double least_spread = HUGE_VAL;
  for (const double tried : {0.0, 0.5, 0.625, 0.75}) {
    double highest = 0;
    double lowest = 0;
    for (std::size_t i = 0; i < latest.size(); ++i) {
      highest = std::max(highest, latest[i] - tried * kOdometerGrowth * error[i]);
      lowest = std::min(lowest, latest[i] - tried * kOdometerGrowth * error[i]);
    }
    // A small gain is as likely to be chance.
    if (highest - lowest >= 0.85 * least_spread) continue;
    least_spread = highest - lowest;
    drift = tried;
    // Errors double with the side, and the drift itself is uncertain by about a fifth.
    least_overshoot =
        2 * highest + 0.2 * tried * kOdometerGrowth * *std::max_element(latest.begin(), latest.end());
  }
  const auto at_rest = std::count(exact.begin(), exact.end(), 0.0);
  busy_share = 1 - static_cast<double>(at_rest) / static_cast<double>(exact.size());
  error = std::move(latest);
}

}  // namespace scree::sandpile
