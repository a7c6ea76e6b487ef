// Means, with standard errors from how the independent chains differ.
#pragma once

#include <optional>

#include "scree/avalanche/tally.hpp"

namespace scree::avalanche {

struct Estimate {
  double value = 0;
  std::optional<double> error = {};  // needs two chains

  bool operator==(const Estimate&) const = default;
};

struct Statistics {
  Avalanche total;
  std::array<Estimate, kQuantities.size()> means;  // a dropped grain
  Estimate density;                                // grains a cell
  std::array<Estimate, 4> height_probabilities;

  bool operator==(const Statistics&) const = default;
};

Statistics statistics_of(std::span<const Sums> chains);

}  // namespace scree::avalanche
