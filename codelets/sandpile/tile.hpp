// One task's work on one tile: find the unstable part, put it in the narrowest form that holds it, sweep it.
#pragma once

#include "codelets/sandpile/scan.hpp"
#include "codelets/sandpile/sweep.hpp"

namespace scree::sandpile {

enum class Kernel {
  plain,           // `default`
  autovectorised,  // `opt`
  lanes,           // `avx`
  bits,            // `bits`; uses lanes while cells are tall
};

// A tile's halo is of one of two kinds. Ghost cells are copies of the neighbouring tiles' cells. An overflow
// zone starts empty, and collects the sand that leaves the tile, to be added to the neighbours later.
//
// In an asynchronous row-by-row sweep, sand can cross a whole tile, so no depth of ghost cells is enough.
constexpr bool needs_overflow_zone(Kernel kernel, Order order) {
  return order == Order::asynchronous && (kernel == Kernel::plain || kernel == Kernel::autovectorised);
}

// How many cells sand can move in one sweep, for the kernels that need no overflow zone.
constexpr Index reach_of_sweep(Order order) { return order == Order::synchronous ? 1 : 2; }

struct TileJob {
  Kernel kernel = Kernel::bits;
  Order order = Order::synchronous;
  Index sweeps = 0;
  bool lazy = true;          // sweep only round the unstable cells, and only while there are any
  Index overflow_depth = 0;  // 0 if the halo holds ghosts; the zone is shallower only where the grid ends

  // The tile and its halo, in the grid's coordinates. The halo is either ghost cells, as deep as the sweeps
  // reach, or an overflow zone. Beyond a side with no halo is the sink.
  Rect padded;
  Rect owned;  // within `padded`

  // If not null, the top row's topplings are added here, but not those of ghosts.
  std::uint64_t* top_row_topplings = nullptr;

  Index l1_bytes = 0;
  Sinks sinks = {};    // covers `padded`; sinks lose their grains, but may end with any height up to 3
  Relays relays = {};  // of `padded`

  // The job for `count` sweeps of `window`, which is relative to `padded`. Chessboard colours follow the
  // whole grid's coordinates, so that all windows agree on them.
  SweepJob in_window(Rect window, Index count, std::byte* workspace) const {
    return {.order = order,
            .sweeps = count,
            .lazy = lazy,
            .watched =
                (overflow_depth > 0 ? window : owned).relative_to(window).clipped(Rect::of(window.extent())),
            .spills = {.north = {window.top == 0 && top_row_topplings ? top_row_topplings + window.left
                                                                      : nullptr}},
            .first_colour = (padded.top + padded.left + window.top + window.left) & 1,
            .l1_bytes = l1_bytes,
            .workspace = workspace,
            .sinks = sinks.window(window).pruned(),
            .relays = relays.in(window, padded.extent())};
  }
};

Index tile_workspace_bytes(Kernel kernel, Order order, Extent padded, Index cell_bytes,
                           bool with_sinks = false) noexcept;

// With ghosts, the cells must hold `tallest_reachable`. With an overflow zone, the sweeps stop once it is
// full. `workspace` lies on a 64-byte boundary. The result is about the owned cells.
SweepResult topple_tile(RawView cells, const TileJob& job, std::byte* workspace, Surplus& surplus) noexcept;

}  // namespace scree::sandpile
