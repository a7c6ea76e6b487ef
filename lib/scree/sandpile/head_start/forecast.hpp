// Learns from each level's error how to guess the next. It changes only the time.
#pragma once

#include <vector>

#include "scree/engine/watch.hpp"

namespace scree::sandpile {

// An odometer at a fixed lattice of places, which are the same on every level.
std::vector<double> sample_odometer(View<const std::uint64_t> odometer, const runtime::Ranks& ranks = {});

class Forecast {
 public:
  // How much of the change in density from the level before last to the last should be expected again.
  // Piles drift steadily as their patterns sharpen; other starts jump about, and are best left alone.
  double drift() const { return drift_; }

  // How far the next guess is likely to be too high.
  double overshoot(Extent cells) const;

  // Takes the samples of a guess that was made with `drift()`, and of the exact odometer.
  void learn(const std::vector<double>& guess, const std::vector<double>& exact);

  std::vector<engine::Kept> keep(const engine::Watch& watch);

 private:
  std::vector<double> error_;  // the last level's, had it used no drift
  double drift_ = 0;
  double overshoot_ = 0;
  double busy_share_ = 1;
};

}  // namespace scree::sandpile
