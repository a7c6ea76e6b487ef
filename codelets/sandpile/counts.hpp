// Rows of toppling counts. Counts and grains are taken modulo 2^64.
#pragma once

#include <cstdint>
#include <span>

#include "codelets/sandpile/sinks.hpp"

namespace scree::sandpile {

// Three rows at one column. `here` can be read a cell beyond each end.
template <class Value>
struct NeighbouringRows {
  const Value* above;
  const Value* here;
  const Value* below;
};

// Topples each cell and its neighbours so often. Returns the bitwise or of the magnitudes that are left.
std::uint64_t add_laplacian(NeighbouringRows<std::uint64_t> counts, std::span<std::uint64_t> grains) noexcept;

// The same on the live cells of one row.
inline std::uint64_t add_laplacian_on(const Sinks& sinks, NeighbouringRows<std::uint64_t> counts,
                                      std::uint64_t* grains) {
  std::uint64_t bound = 0;
  sinks.for_each_live_run(0, [&](Index left, Index right) {
    bound |= add_laplacian({counts.above + left, counts.here + left, counts.below + left},
                           {grains + left, grains + right});
  });
  return bound;
}

// Turns a row of the result into the counts of the row below, which are the ones that lead to it.
void march_row(const std::uint64_t* above, const std::uint64_t* here, const std::uint64_t* start,
               std::span<std::uint64_t> result) noexcept;

// The cells hold doubles. Each is raised, and rounded in its place to a count from 0 to 2^63.
void round_counts(std::span<std::uint64_t> cells, std::uint64_t raised) noexcept;

// Takes each drop off its count. A count below twice its drop follows a parabola to zero instead.
void lower_counts(const std::uint64_t* counts, const std::uint64_t* drops,
                  std::span<std::uint64_t> lowered) noexcept;

// Sets 1 for each count of zero, and 0 for the others.
void mark_zeros(const std::uint64_t* counts, std::span<std::int8_t> marks) noexcept;

}  // namespace scree::sandpile
