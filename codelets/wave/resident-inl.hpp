// Keeps a tile in the window's layout between jobs, so that its rows are copied and not rearranged.
//
// A resident row is the padded row's slots, each as its `now` vector and then its `before` vector. As many as
// fit lie in the tile's own row, and the others in the spill, so the layout takes only a halo's worth of
// memory. The lanes that stand for the halo are out of date.

#if defined(SCREE_WAVE_RESIDENT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_WAVE_RESIDENT_INL
#undef SCREE_WAVE_RESIDENT_INL
#else
#define SCREE_WAVE_RESIDENT_INL
#endif

#include <hwy/highway.h>

#include <bit>
#include <vector>

#include "codelets/wave/rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::wave::HWY_NAMESPACE {

// Its place is only good for finding its rows.
inline Piece spill_of(const Piece& tile, Point* spill, Index slots) {
  const Extent extent{(slots - tile.where.width() / kLanes) * kLanes, tile.where.height()};
  return {{0, tile.where.top, extent.width, tile.where.bottom}, {spill, extent}};
}

// Calls `action(slot, its resident vectors)` along a row of the padded tile.
template <class Action>
HWY_INLINE void for_each_slot(const Piece& tile, Point* spill, Index slots, Index row, const Action& action) {
  const Index own_slots = tile.where.width() / kLanes;
  double* at = &tile.points.row(row - tile.where.top)->now;
  for (Index slot = 0; slot < own_slots; ++slot, at += 2 * kLanes) action(slot, at);
  at = &spill_of(tile, spill, slots).points.row(row - tile.where.top)->now;
  for (Index slot = own_slots; slot < slots; ++slot, at += 2 * kLanes) action(slot, at);
}

// Calls `action(point, its now in the window, its column's coupling)` for the pieces' points in a row.
template <class Layout, class Action>
HWY_INLINE void for_each_point(const Layout& window, std::span<const Piece> pieces, Index row,
                               const Action& action) {
  for (const Piece& piece : pieces) {
    if (row < piece.where.top || row >= piece.where.bottom) continue;
    Point* point = piece.points.row(row - piece.where.top);
    auto [slot, lane] = window.place_of(piece.where.left, 0);
    for (Index left = piece.where.width(); left > 0; slot = 0, ++lane) {
      const Index count = std::min(left, window.slots - slot);
      double* at = window.at(0, row, slot) + lane;
      for (Index i = 0; i < count; ++i, at += window.stride)
        action(*point++, at, window.couplings[(slot + i) * kLanes + lane]);
      left -= count;
    }
  }
}

// Copies one of the tile's rows, and the halo beside it, into the window.
template <class Layout>
HWY_NOINLINE void take_resident(const TileJob& job, const Layout window, Index row) {
  const Point* next_row = row_after(job.tile, row);
  for_each_slot(job.tile, job.residence.spill, window.slots, row,
                [&](Index slot, const double* from) HWY_ATTR {
                  double* to = window.at(0, row, slot);
                  prefetch(next_row, slot, to, window.stride);
                  put(window, {hn::LoadU(Tag(), from), hn::LoadU(Tag(), from + kLanes)}, slot, to);
                });
  for_each_point(window, job.halo, row, [](Point point, double* at, double coupling) {
    const bool is_clamped = Layout::kMasked && point.clamped();
    at[0] = point.now;
    at[kLanes] = is_clamped ? 0 : point.before;
    if (Layout::kMasked) at[Layout::kCoupling] = is_clamped ? kClampedCoupling : coupling;
  });
}

template <class Layout>
HWY_NOINLINE void give_resident(const TileJob& job, const Layout window, Index row) {
  const Index now = (job.steps & 1) * kLanes;
  const Point* next_row = row_after(job.tile, row);
  for_each_slot(job.tile, job.residence.spill, window.slots, row, [&](Index slot, double* to) HWY_ATTR {
    const double* from = window.at(0, row, slot);
    prefetch(next_row, slot, from, window.stride);
    const Levels levels = get<Layout>(from, now);
    hn::StoreU(levels.now, Tag(), to);
    hn::StoreU(levels.before, Tag(), to + kLanes);
  });
}

// Copies a finished row to the tile's edges, which its neighbours read as plain points.
template <class Layout>
HWY_NOINLINE void give_edges(const TileJob& job, const Layout window, Index row) {
  for_each_point(window, job.edges, row,
                 [now = (job.steps & 1) * kLanes](Point& point, const double* at, double /*coupling*/) {
                   const bool is_clamped =
                       Layout::kMasked && std::bit_cast<std::uint64_t>(at[Layout::kCoupling]) ==
                                              std::bit_cast<std::uint64_t>(kClampedCoupling);
                   point = is_clamped ? Point::clamp() : Point{at[now], at[kLanes - now]};
                 });
}

inline void make_rows_plain(const Piece& tile, Point* spill, Index slots) {
  std::vector<Point> padded(slots * kLanes);
  for (Index row = tile.where.top; row < tile.where.bottom; ++row) {
    for_each_slot(tile, spill, slots, row, [&](Index slot, const double* from) {
      for (Index lane = 0; lane < kLanes; ++lane)
        padded[lane * slots + slot] = {from[lane], from[kLanes + lane]};
    });
    std::copy_n(&padded[tile.where.left], tile.points.width(), tile.points.row(row - tile.where.top));
  }
}

}  // namespace scree::wave::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
