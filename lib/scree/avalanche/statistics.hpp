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
  std::array<Estimate, 4> taller_height_probabilities = {};  // from 4 on

  const Estimate& probability_of(std::size_t height) const {
    return (height < 4 ? height_probabilities : taller_height_probabilities)[height % 4];
  }

  bool operator==(const Statistics&) const = default;
};

Statistics statistics_of(std::span<const Sums> chains);
// With one of `taller` for each chain.
Statistics statistics_of(std::span<const Sums> chains, std::span<const TallerHeights> taller);

}  // namespace scree::avalanche
