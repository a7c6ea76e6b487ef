// Learns from each level's error how to guess the next. It changes only the time.
#pragma once

#include <vector>

#include "codelets/sandpile/fold.hpp"
#include "scree/sandpile/odometer.hpp"

namespace scree::sandpile {

// An odometer at a fixed lattice of places, which are the same on every level.
std::vector<double> sample_odometer(const Odometer& odometer, const Fold& fold, Index layers = 1);

struct Forecast {
  // How far the next guess is likely to be too high.
  double overshoot(Extent cells) const;
  // Takes the samples of a guess that was made with `drift`, and of the exact odometer. Errors are judged
  // against the grid's `side`.
  void learn(const std::vector<double>& guess, const std::vector<double>& exact, Index side = 0);

  // How much of the change in density from the level before last to the last should be expected again.
  // Piles drift steadily as their patterns sharpen; most other starts jump about, and are best left alone.
  double drift = 0;
  std::vector<double> error;  // the last level's, had it used no drift
  double least_overshoot = 0;
  double busy_share = 1;  // of the cells: those that toppled
};

}  // namespace scree::sandpile
