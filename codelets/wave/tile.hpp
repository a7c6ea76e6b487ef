// The tuned kernel: many steps of a tile in one trip through memory.
#pragma once

#include <cstddef>
#include <span>

#include "codelets/wave/point.hpp"
#include "scree/geometry/view.hpp"

namespace scree::wave {

// Points, and where they lie within the padded tile.
struct Piece {
  Rect where;
  View<Point> points;
};

// A probe that records one point's height. The height after step s, counted from 1, goes to `samples[(s - 1)
// * stride]`.
struct Tap {
  Index row = 0;
  Index column = 0;
  double* samples = nullptr;
  Index stride = 1;
};

// The padded tile's outermost points are either halo or the sheet's edge, which must be zeros unless it is
// free.
struct TileJob {
  Weights weights;
  bool masked = false;  // some points may be clamped
  Index steps = 0;
  Extent padded;
  Piece tile;
  std::span<const Piece> halo;  // a point deep for each stage, or up to the sheet's edge
  std::span<const Tap> taps;    // within the tile, sorted by row
  std::byte* workspace = nullptr;
};

// The height of a wavefront block: the rows that go through all of a job's steps together. A job keeps this
// many rows in the cache, and one more for each stage.
inline constexpr Index kWavefrontBlockRows = 12;

// Enough for any job up to this size.
Index workspace_bytes(Extent padded, Index steps, bool masked, int stages = 1) noexcept;

// Advances `job.tile` in place.
void advance_tile(const TileJob& job) noexcept;

}  // namespace scree::wave
