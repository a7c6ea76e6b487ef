// The kernel for tall cells on any lattice, with a cell in each vector lane, and the search for unstable
// ones.
#pragma once

#include "codelets/lattice/flat.hpp"

namespace scree::sandpile {

// Each of its arrays starts on a 64-byte boundary.
struct FlatCells {
  constexpr Index bytes() const { return shape.count + 2 * (shape.count + shape.reach()) * cell_bytes; }
  std::uint8_t* marks() const { return reinterpret_cast<std::uint8_t*>(memory); }
  std::byte* heights() const { return memory + shape.count; }

  FlatShape shape;
  Index cell_bytes = 1;         // enough for the tallest height plus the degree
  std::byte* memory = nullptr;  // `bytes` long, and zero at first
};

// Returns the last sweep, from 1, that toppled a watched cell, or 0. A lazy call ends once all is stable.
Index sweep_flat_lanes(const FlatCells& cells, Index sweeps, bool lazy) noexcept;

// The smallest rectangle round the cells that are at least so high.
Rect find_at_least(RawView cells, int height) noexcept;

}  // namespace scree::sandpile
