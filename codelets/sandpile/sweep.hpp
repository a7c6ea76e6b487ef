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
  std::uint64_t* counts = nullptr;   // one for each cell of that side, or null to count nothing
  std::uint64_t limit = UINT64_MAX;  // the kernel stops once a count passes this
};

struct Spills {
  Spill north = {}, south = {}, west = {}, east = {};
};

// A cell beside a mirror gets back from its image what it gives. On the chessboard the image would have the
// wrong colour, so a relay takes its place: a cell that topples as often as its west or north neighbour just
// has. A relay's height modulo 4 means nothing.
struct Relays {
  bool last_column = false;
  bool last_row = false;

  bool any() const { return last_column || last_row; }
  // Those of a rectangle's window.
  Relays in(Rect window, Extent all) const {
    return {last_column && window.right == all.width, last_row && window.bottom == all.height};
  }
};

struct SweepJob {
  Order order = Order::synchronous;
  Index sweeps = 0;
  bool lazy = true;  // stop once nothing is left to topple
  // the cells whose topplings count for `last_toppling`; asynchronous row-by-row sweeps watch all
  Rect watched;
  // Asynchronous row-by-row sweeps count all four sides and obey the limits. All other sweeps count only the
  // watched columns of the north side, and ignore the limits.
  Spills spills = {};
  Index first_colour = 0;  // on the chessboard, cells with this parity of row + column topple first
  Index l1_bytes = 0;
  std::byte* workspace = nullptr;  // `sweep_workspace_bytes` long, on a 64-byte boundary
  // Sinks inside the rectangle. Their heights must be at most 3 at the start. Afterwards they are still at
  // most 3, but otherwise arbitrary.
  Sinks sinks = {};
  bool needs_only_watched = false;  // other cells may be left holding anything that fits
  Relays relays = {};               // only on the chessboard
};

struct SweepResult {
  Index last_toppling = 0;  // the last sweep, from 1, that toppled a watched cell; 0 if none did
  bool active = false;      // from the chessboard kernels: a watched cell is still unstable
};

inline constexpr Index kWidestVectorBytes = 64;

// Room for any kernel's copy of the cells: up to three planes and one of sinks, padded to whole vectors.
constexpr Index sweep_workspace_bytes(Extent extent, Index cell_bytes, bool with_sinks = false) {
  const Index row_bytes = round_up(extent.width * cell_bytes, 2 * kWidestVectorBytes) + kWidestVectorBytes;
  return (with_sinks ? 4 : 3) * (extent.height + 8) * row_bytes;
}

// The reference: plain loops, row by row. In the asynchronous order, the cell type must be wide enough for
// the sum of all the heights.
SweepResult sweep_plain(RawView cells, const SweepJob& job) noexcept;

// Loops that the compiler vectorises, row by row. The cell type must be as wide as for `sweep_plain`.
SweepResult sweep_autovectorised(RawView cells, const SweepJob& job) noexcept;

// One cell a vector lane, on the chessboard. Cells must hold `tallest_reachable`.
SweepResult sweep_lanes(RawView cells, const SweepJob& job) noexcept;

// The greatest height that sweeps can produce if no cell starts above `tallest`. A cell receives at most four
// times the largest share that any cell sheds. On the chessboard, a cell of the second colour receives that
// on top of its whole height before it first topples, hence the factor of 2.
constexpr std::uint64_t tallest_reachable(Order order, std::uint64_t tallest) {
  return (order == Order::synchronous ? tallest : 2 * tallest) | kTallestStable;
}

}  // namespace scree::sandpile
