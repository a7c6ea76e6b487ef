// The Bak-Tang-Wiesenfeld experiment: all that decides its result.
#pragma once

#include <optional>

#include "codelets/avalanche/toppler.hpp"

namespace scree::avalanche {

// The chains are independent piles, and take turns: drop d falls on chain d mod `chains`.
struct Experiment {
  Extent cells;
  Index drops = 1;
  Index chains = 1;
  std::uint64_t seed = 0;
  std::optional<Site> at = {};  // else each grain falls at random
};

struct Drop {
  Index number = 0;
  Site site;
  Avalanche avalanche;

  bool operator==(const Drop&) const = default;
};

// Throws InputError.
void check_experiment(const Experiment& experiment);

// Enough to share out and to give errors, but few enough that their starts cost little. Throws InputError.
Index default_chains(Extent cells, Index drops);

}  // namespace scree::avalanche
