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

// Between two jobs, a tile's memory may hold its points in the kernel's own layout.
struct Residence {
  Point* spill = nullptr;  // `spill_points` for what does not fit; zeros at first
  bool at_start = false;
  bool at_end = false;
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
  Residence residence = {};
  std::span<const Piece> edges = {};  // parts of the tile, which also get its new points
  Index l1_bytes = Index{32} << 10;
};

// The height of a wavefront block: the rows that go through all of a job's steps together. A job keeps this
// many rows in the cache, and one more for each stage.
inline constexpr Index kWavefrontBlockRows = 12;

// Enough for any job up to this size.
Index workspace_bytes(Extent padded, Index steps, bool masked, int stages = 1) noexcept;

// Advances `job.tile` in place.
void advance_tile(const TileJob& job) noexcept;

// For a tile with at most this many columns of halo in all. Zero if it is too narrow to be resident.
Index spill_points(Extent padded, Index halo_columns) noexcept;
// Turns a resident tile back into points.
void make_plain(Extent padded, const Piece& tile, Point* spill);

}  // namespace scree::wave
