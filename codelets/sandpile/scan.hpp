// Single passes over unsigned heights of any cell size.
#pragma once

#include <cstdint>

#include "scree/geometry/view.hpp"

namespace scree::sandpile {

// The smallest rectangle round the cells of height 4 or more.
Rect find_unstable(RawView cells) noexcept;

std::uint64_t find_tallest(RawView cells) noexcept;

struct Census {
  std::uint64_t grains = 0;  // saturates at UINT64_MAX
  Index unstable_cells = 0;
  std::uint64_t tallest = 0;

  // An upper bound on the grains that cells hold beyond the stable height of 3.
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

// Receives the grains that would overflow a cell's integer type. The order of topplings doesn't affect the
// result, so those grains can be put back later, once the cells are wider.
class Surplus {
 public:
  virtual ~Surplus() = default;
  virtual void keep(Index row, Index column, std::uint64_t grains) noexcept = 0;
};

// `store_heights` copies `from` into the part `where` of `to`, and `add_heights` adds it. The cell sizes may
// differ; grains that don't fit go to `surplus`.
void store_heights(RawView from, RawView to, Rect where, Surplus& surplus) noexcept;
void add_heights(RawView from, RawView to, Rect where, Surplus& surplus) noexcept;

// Copies heights to another cell size, which must be able to hold all of them.
void convert_heights(RawView from, RawView to) noexcept;

}  // namespace scree::sandpile
