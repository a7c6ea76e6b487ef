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

std::vector<double> sample_odometer(View<const std::uint64_t> odometer, const runtime::Ranks& ranks) {
  const Rect own = ranks.own_rows(odometer.extent());
  const auto place = [](Index sample, Index cells) { return (sample + 1) * cells / (kSamplesAcross + 1); };
  std::vector<double> samples;
  for (Index row = 0; row < kSamplesAcross; ++row) {
    for (Index column = 0; column < kSamplesAcross; ++column) {
      const Index down = place(row, odometer.height());
      const Index across = place(column, odometer.width());
      samples.push_back(own.contains(down, across) ? static_cast<double>(odometer(down, across)) : 0);
    }
  }
  ranks.reduce(std::span(samples), runtime::Reduction::bit_or);
  return samples;
}

// The errors of patterned starts jump about, up to a quarter of the side, and a correction costs more than
// that.
double Forecast::overshoot(Extent cells) const {
  const double busy_side = std::min(std::sqrt(busy_share_ * static_cast<double>(cells.cells())),
                                    static_cast<double>(std::min(cells.width, cells.height)));
  return std::max(overshoot_, busy_side / 4);
}

std::vector<engine::Kept> Forecast::keep(const engine::Watch& watch) {
  return {watch.keep("forecast_error", error_), watch.keep("forecast_drift", drift_),
          watch.keep("forecast_overshoot", overshoot_), watch.keep("forecast_busy_share", busy_share_)};
}

void Forecast::learn(const std::vector<double>& guess, const std::vector<double>& exact) {
  error_.resize(guess.size());
  std::vector<double> error(guess.size());
  for (std::size_t i = 0; i < error.size(); ++i)
    error[i] = guess[i] - exact[i] + drift_ * kOdometerGrowth * error_[i];

  // The toppling takes time in proportion to the spread of the error, so take the drift that would have left
  // least.
  double least_spread = HUGE_VAL;
  for (const double drift : {0.0, 0.5, 0.625, 0.75}) {
    double highest = 0;
    double lowest = 0;
    for (std::size_t i = 0; i < error.size(); ++i) {
      highest = std::max(highest, error[i] - drift * kOdometerGrowth * error_[i]);
      lowest = std::min(lowest, error[i] - drift * kOdometerGrowth * error_[i]);
    }
    // A small gain is as likely to be chance.
    if (highest - lowest >= 0.85 * least_spread) continue;
    least_spread = highest - lowest;
    drift_ = drift;
    // Errors double with the side, and the drift itself is uncertain by about a fifth.
    overshoot_ = 2 * highest + 0.2 * drift * kOdometerGrowth * *std::max_element(error.begin(), error.end());
  }
  const auto at_rest = std::count(exact.begin(), exact.end(), 0.0);
  busy_share_ = 1 - static_cast<double>(at_rest) / static_cast<double>(exact.size());
  error_ = std::move(error);
}

}  // namespace scree::sandpile
