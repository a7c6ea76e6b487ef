// The sandpile's sweep kernels. Each topples a rectangle of unsigned heights, with sink all round:
//
//     a cell of height h gives h / 4 to each of its four neighbours and keeps h mod 4.
//
// The caller picks cells wide enough for the result; tile.hpp does that, and is the usual way in.
#pragma once

#include <cstddef>
#include <cstdint>

#include "codelets/sandpile/sinks.hpp"
#include "scree/geometry/view.hpp"

namespace scree::sandpile {

enum class Order {
  synchronous,   // every cell at once
  asynchronous,  // in place: row by row, or as the colours of a chessboard, as suits the kernel
};

inline constexpr std::uint64_t kTallestStable = 3;

// Counts the grains that fall off one side of the rectangle.
struct Spill {
  std::uint64_t* counts = nullptr;   // one for each cell of that side; null if nobody wants them
  std::uint64_t limit = UINT64_MAX;  // the kernel stops once a count passes this
};

struct Spills {
  Spill north = {}, south = {}, west = {}, east = {};
};

struct SweepJob {
  Order order = Order::synchronous;
  Index sweeps = 0;
  bool lazy = true;  // stop once nothing is left to topple
  Rect watched;      // where topplings count for `last_toppling`; every cell, if row by row
  // Only row by row are all sides counted, and the limits kept. Otherwise just the watched columns, to the
  // north.
  Spills spills = {};
  Index first_colour = 0;  // on the chessboard, cells with this parity of row + column topple first
  Index l1_bytes = 0;
  std::byte* workspace = nullptr;  // `sweep_workspace_bytes` long, on a 64-byte boundary
  // Inside the rectangle. They must be stable at first, and stay so, but what they hold means nothing.
  Sinks sinks = {};
};

struct SweepResult {
  Index last_toppling = 0;  // the last sweep, from 1, that toppled a watched cell; 0 if none did
  bool restless = false;    // from the chessboard kernels: a watched cell is still unstable
};

inline constexpr Index kWidestVectorBytes = 64;

// Room for any kernel's copy of the cells: up to three planes and one of sinks, padded to whole vectors.
constexpr Index sweep_workspace_bytes(Extent extent, Index cell_bytes, bool with_sinks = false) {
  const Index row_bytes = round_up(extent.width * cell_bytes, 2 * kWidestVectorBytes) + kWidestVectorBytes;
  return (with_sinks ? 4 : 3) * (extent.height + 8) * row_bytes;
}

// The plain loops, row by row: the reference. Asynchronous cells must hold the rectangle's total.
SweepResult sweep_plain(RawView cells, const SweepJob& job) noexcept;

// Loops that the compiler vectorises, row by row. Asynchronous cells must hold the rectangle's total.
SweepResult sweep_autovectorised(RawView cells, const SweepJob& job) noexcept;

// One cell a vector lane, on the chessboard. Cells must hold `tallest_reachable`.
SweepResult sweep_lanes(RawView cells, const SweepJob& job) noexcept;

// No sweep gives a cell more than the most that any gave. The chessboard's second colour starts with two
// lots.
constexpr std::uint64_t tallest_reachable(Order order, std::uint64_t tallest) {
  return (order == Order::synchronous ? tallest : 2 * tallest) | kTallestStable;
}

}  // namespace scree::sandpile
