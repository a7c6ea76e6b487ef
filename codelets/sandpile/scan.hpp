// Single passes over unsigned heights of any cell size.
#pragma once

#include <cstdint>

#include "scree/geometry/view.hpp"

namespace scree::sandpile {

// The smallest rectangle round the cells of height 4 or more.
Rect find_unstable(RawView cells) noexcept;

std::uint64_t find_tallest(RawView cells) noexcept;

struct Census {
  std::uint64_t grains = 0;  // stops at the largest value it can hold
  Index unstable_cells = 0;
  std::uint64_t tallest = 0;

  // Bounds the grains above the stable heights.
  double most_excess() const {
    return static_cast<double>(unstable_cells) * (static_cast<double>(tallest) - 3);
  }

  Census& operator+=(const Census& other) noexcept {
    if (__builtin_add_overflow(grains, other.grains, &grains)) grains = UINT64_MAX;
    unstable_cells += other.unstable_cells;
    tallest = std::max(tallest, other.tallest);
    return *this;
  }
};
Census take_census(RawView cells) noexcept;

// Takes the grains that a cell is too narrow to hold. The order of topplings is free, so they can come back
// once the cells are wider.
class Surplus {
 public:
  virtual ~Surplus() = default;
  virtual void keep(Index row, Index column, std::uint64_t grains) noexcept = 0;
};

// `from` goes onto, or is added to, the cells of `to` at `where`. The cell sizes may differ.
void store_heights(RawView from, RawView to, Rect where, Surplus& surplus) noexcept;
void add_heights(RawView from, RawView to, Rect where, Surplus& surplus) noexcept;

// Every height must fit.
void convert_heights(RawView from, RawView to) noexcept;

}  // namespace scree::sandpile
