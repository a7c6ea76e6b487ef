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

struct TileJob {
  Kernel kernel = Kernel::bits;
  Order order = Order::synchronous;
  Index sweeps = 0;
  bool lazy = true;  // sweep only round the unstable cells

  // The other cells are the halo. Synchronous: copies of the neighbours, at least `sweeps` deep.
  // Asynchronous: an overflow zone, whose outermost cells only collect. A side with no halo is the sink.
  Rect owned;

  // Asynchronous only: if not null, the topplings of each cell of the top row are added here.
  std::uint64_t* top_row_topplings = nullptr;

  Index l1_bytes = 0;
  std::byte* workspace = nullptr;  // `tile_workspace_bytes` long, on a 64-byte boundary
};

struct TileResult {
  Rect unstable;            // bounds the owned cells that are still unstable
  Index last_toppling = 0;  // the last sweep, from 1, that toppled; 0 if none did
};

Index tile_workspace_bytes(Kernel kernel, Order order, Extent extent, Index cell_bytes) noexcept;

// The asynchronous order stops short of `job.sweeps` once the overflow zone is full.
TileResult topple_tile(RawView cells, const TileJob& job, Surplus& surplus) noexcept;

}  // namespace scree::sandpile
