// The sandpile's sweep kernels. Each topples a rectangle of unsigned heights, in place, with sink all round:
//
//     a cell of height h gives h / 4 to each of its four neighbours and keeps h mod 4.
//
// The caller picks cells wide enough for the result; tile.hpp does that, and is the usual way in.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "scree/geometry/view.hpp"

namespace scree::sandpile {

enum class Order {
  synchronous,   // every cell at once
  asynchronous,  // in place, in the order that suits the kernel
};

inline constexpr std::uint64_t kTallestStable = 3;

// Counts the grains that fall off one side of the rectangle.
struct Spill {
  std::uint64_t* counts = nullptr;   // one for each cell of that side; null if nobody wants them
  std::uint64_t limit = UINT64_MAX;  // the kernel stops soon after a count passes this

  // Returns whether the limit is passed.
  bool add(Index position, std::uint64_t grains) const noexcept {
    return (counts[position] += grains) > limit;
  }
};

struct Spills {
  Spill north, south, west, east;
};

struct SweepJob {
  Order order = Order::synchronous;
  Index sweeps = 0;
  Rect watched;   // where topplings count for `last_toppling`; every cell, if asynchronous
  Spills spills;  // asynchronous only
  Index l1_bytes = 0;
  std::byte* workspace = nullptr;  // `sweep_workspace_bytes` long, on a 64-byte boundary
};

// A kernel may stop early when nothing is left to topple, or a spill is full.
struct SweepResult {
  Index done = 0;
  Index last_toppling = 0;  // the last sweep, from 1, that toppled a watched cell; 0 if none did
};

inline constexpr Index kWidestVectorBytes = 64;

// Room for any kernel's copy of the cells: up to four planes, padded to whole vectors and bands.
constexpr Index sweep_workspace_bytes(Extent extent, Index cell_bytes) {
  const Index row_bytes = round_up(extent.width * cell_bytes, 2 * kWidestVectorBytes) + kWidestVectorBytes;
  return (4 * (extent.height + 3) + 32) * row_bytes;
}

// The plain loops, row by row: the reference. Asynchronous cells must hold the rectangle's total.
SweepResult sweep_plain(RawView cells, const SweepJob& job) noexcept;

// Loops that the compiler vectorises. Asynchronous cells must hold the rectangle's total.
SweepResult sweep_autovectorised(RawView cells, const SweepJob& job) noexcept;

// One cell a vector lane. Asynchronous cells must hold twice the tallest plus 3.
SweepResult sweep_lanes(RawView cells, const SweepJob& job) noexcept;

// One cell a bit, in three planes; the cells are bytes. Synchronous heights must not pass `kTallestInBits`.
// Asynchronous ones may reach 240: the excess stays where it is, for a later call to topple.
SweepResult sweep_bits(RawView cells, const SweepJob& job) noexcept;
inline constexpr std::uint64_t kTallestInBits = 7;

}  // namespace scree::sandpile
