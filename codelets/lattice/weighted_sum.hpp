// Sums of shifted rows, of which a Laplacian and an interpolation are made on any lattice.
#pragma once

#include <cstdint>
#include <span>

#include "scree/geometry/rect.hpp"

namespace scree::sandpile {

template <class Value>
struct WeightedRow {
  const Value* values;
  Value even;  // the weight of values[0], values[2] and so on
  Value odd;
};

// sums[i] is the sum of the rows' i-th values times their weights. Integers wrap round, and their weights
// must be 0 or 1.
void weighted_sum(std::span<const WeightedRow<float>> rows, std::span<float> sums) noexcept;
void weighted_sum(std::span<const WeightedRow<double>> rows, std::span<double> sums) noexcept;
void weighted_sum(std::span<const WeightedRow<std::uint64_t>> rows, std::span<std::uint64_t> sums) noexcept;

}  // namespace scree::sandpile
