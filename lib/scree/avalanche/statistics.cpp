#include "scree/avalanche/statistics.hpp"

#include <cmath>
#include <functional>
#include <numeric>

namespace scree::avalanche {
namespace {

using Measure = std::function<Index(const Sums&)>;

// A ratio of sums, since the chains need not be equally long.
Estimate ratio(std::span<const Sums> chains, const Measure& amount, const Measure& samples) {
  const auto sum = [chains](const Measure& measure) {
    return static_cast<double>(
        std::transform_reduce(chains.begin(), chains.end(), Index{0}, std::plus(), measure));
  };
  const double all_samples = sum(samples);
  const double mean = sum(amount) / all_samples;
  if (chains.size() < 2) return {mean};
  double squares = 0;
  for (const Sums& chain : chains)
    squares += std::pow(static_cast<double>(amount(chain)) - mean * static_cast<double>(samples(chain)), 2);
  const auto count = static_cast<double>(chains.size());
  return {mean, std::sqrt(squares * count / (count - 1)) / all_samples};
}

Index cells_counted(const Sums& sums) { return std::reduce(sums.heights.begin(), sums.heights.end()); }
Index grains_counted(const Sums& sums) { return sums.heights[1] + 2 * sums.heights[2] + 3 * sums.heights[3]; }

}  // namespace

Statistics statistics_of(std::span<const Sums> chains) {
  Statistics statistics;
  for (std::size_t i = 0; i < kQuantities.size(); ++i) {
    const auto member = kQuantities[i].member;
    for (const Sums& chain : chains) statistics.total.*member += chain.total.*member;
    statistics.means[i] = ratio(
        chains, [member](const Sums& sums) { return sums.total.*member; }, &Sums::drops);
  }
  statistics.density = ratio(chains, grains_counted, cells_counted);
  for (std::size_t height = 0; height < 4; ++height) {
    statistics.height_probabilities[height] = ratio(
        chains, [height](const Sums& sums) { return sums.heights[height]; }, cells_counted);
  }
  return statistics;
}

}  // namespace scree::avalanche
