// Which kernel an experiment takes, and how its piles come to be stationary.
#pragma once

#include <functional>

#include "codelets/avalanche/dynamics.hpp"
#include "scree/avalanche/experiment.hpp"
#include "scree/avalanche/tally.hpp"

namespace scree::avalanche {

Footprint footprint_of(const Experiment& experiment);
std::unique_ptr<Dynamics> dynamics_of(const Experiment& experiment);

// The site of a chain's grain, among the live cells.
class RandomSites {
 public:
  explicit RandomSites(const Experiment& experiment);
  Site of(Stream stream, Index grain) const;

 private:
  Extent cells_;
  std::vector<Index> live_before_;  // for each sink, in order: the live cells that come before it
};

// Goes on making a pile stationary, until it is or `gives_way`. Sets the tally's `started` and `warm_up`.
void start_chain(const Experiment& experiment, Stream stream, std::byte* pile, Tally& tally,
                 Dynamics& dynamics, const std::function<bool()>& gives_way);

}  // namespace scree::avalanche
