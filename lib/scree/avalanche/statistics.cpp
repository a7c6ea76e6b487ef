#include "scree/avalanche/statistics.hpp"

#include <cmath>
#include <functional>
#include <vector>

namespace scree::avalanche {
namespace {

using Measure = std::function<Index(std::size_t chain)>;

// A ratio of sums, since the chains need not be equally long.
Estimate ratio(std::size_t chains, const Measure& amount, const Measure& samples) {
  const auto sum = [chains](const Measure& measure) {
    Index total = 0;
    for (std::size_t chain = 0; chain < chains; ++chain) total += measure(chain);
    return static_cast<double>(total);
  };
  const double all_samples = sum(samples);
  const double mean = sum(amount) / all_samples;
  if (chains < 2) return {mean};
  double squares = 0;
  for (std::size_t chain = 0; chain < chains; ++chain)
    squares += std::pow(static_cast<double>(amount(chain)) - mean * static_cast<double>(samples(chain)), 2);
  const auto count = static_cast<double>(chains);
  return {mean, std::sqrt(squares * count / (count - 1)) / all_samples};
}

}  // namespace

Statistics statistics_of(std::span<const Sums> chains) {
  return statistics_of(chains, std::vector<TallerHeights>(chains.size()));
}

Statistics statistics_of(std::span<const Sums> chains, std::span<const TallerHeights> taller) {
  constexpr Index kHeights = 8;
  Statistics statistics;
  for (std::size_t i = 0; i < kQuantities.size(); ++i) {
    const auto member = kQuantities[i].member;
    for (const Sums& chain : chains) statistics.total.*member += chain.total.*member;
    statistics.means[i] = ratio(
        chains.size(), [&](std::size_t chain) { return chains[chain].total.*member; },
        [&](std::size_t chain) { return chains[chain].drops; });
  }
  // Over the chain's censuses: the cells, each counted as often as `weight` says for its height.
  const auto counted = [&](auto weight) -> Measure {
    return [&, weight](std::size_t chain) {
      Index total = 0;
      for (Index height = 0; height < kHeights; ++height)
        total += weight(height) * (height < 4 ? chains[chain].heights : taller[chain])[height % 4];
      return total;
    };
  };
  const Measure cells = counted([](Index /*height*/) { return 1; });
  statistics.density = ratio(chains.size(), counted([](Index height) { return height; }), cells);
  for (Index height = 0; height < kHeights; ++height) {
    (height < 4 ? statistics.height_probabilities : statistics.taller_height_probabilities)[height % 4] =
        ratio(chains.size(), counted([height](Index other) { return other == height ? 1 : 0; }), cells);
  }
  return statistics;
}

}  // namespace scree::avalanche
