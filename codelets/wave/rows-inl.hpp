// Moves rows between a tile's points and the window.

#if defined(SCREE_WAVE_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_WAVE_ROWS_INL
#undef SCREE_WAVE_ROWS_INL
#else
#define SCREE_WAVE_ROWS_INL
#endif

#include <hwy/highway.h>

#include "codelets/wave/window-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::wave::HWY_NAMESPACE {

// Loads point `at` from runs 0, 2, 4 and so on into one vector. Each point fills two lanes: now and before.
template <class Part>
HWY_INLINE hn::Vec<Part> gather_points(Part part, Point* const* runs, Index at) {
  constexpr Index kDoubles = hn::MaxLanes(Part());
  if constexpr (kDoubles <= 2) {
    return hn::LoadU(part, &runs[0][at].now);
  } else {
    const hn::Half<Part> half;
    return Combine(part, gather_points(half, runs + kDoubles / 2, at), gather_points(half, runs, at));
  }
}

template <class Part>
HWY_INLINE void scatter_points(hn::Vec<Part> points, Part part, Point* const* runs, Index at) {
  constexpr Index kDoubles = hn::MaxLanes(Part());
  if constexpr (kDoubles <= 2) {
    hn::StoreU(points, part, &runs[0][at].now);
  } else {
    const hn::Half<Part> half;
    scatter_points(hn::LowerHalf(half, points), half, runs, at);
    scatter_points(UpperHalf(half, points), half, runs + kDoubles / 2, at);
  }
}

struct Levels {
  Vector now;
  Vector before;
};

using Runs = std::array<Point*, kLanes>;

HWY_INLINE Levels gather(const Runs& runs, Index at) {
#if HWY_TARGET == HWY_SCALAR
  return {load(&runs[0][at].now), load(&runs[0][at].before)};
#else
  const Vector even = gather_points(Tag(), runs.data(), at);
  const Vector odd = gather_points(Tag(), runs.data() + 1, at);
  return {hn::InterleaveLower(Tag(), even, odd), hn::InterleaveUpper(Tag(), even, odd)};
#endif
}

HWY_INLINE void scatter(Levels levels, const Runs& runs, Index at) {
#if HWY_TARGET == HWY_SCALAR
  store(levels.now, &runs[0][at].now);
  store(levels.before, &runs[0][at].before);
#else
  scatter_points(hn::InterleaveLower(Tag(), levels.now, levels.before), Tag(), runs.data(), at);
  scatter_points(hn::InterleaveUpper(Tag(), levels.now, levels.before), Tag(), runs.data() + 1, at);
#endif
}

// In the window, a clamped point's mark is the sign of its zero coupling.
inline constexpr double kClampedCoupling = -0.0;

template <class Layout>
HWY_INLINE void put(const Layout& window, Levels levels, Index slot, double* to) {
  if constexpr (Layout::kMasked) {
    const auto clamped = hn::IsNaN(levels.before);
    levels.before = hn::IfThenZeroElse(clamped, levels.before);
    store(hn::IfThenElse(clamped, splat(kClampedCoupling), load(window.couplings + slot * kLanes)),
          to + Layout::kCoupling);
  }
  store(levels.now, to);
  store(levels.before, to + kLanes);
}

// `now` is the offset of the newer heights.
template <class Layout>
HWY_INLINE Levels get(const double* from, Index now) {
  Levels levels{load(from + now), load(from + kLanes - now)};
  if constexpr (Layout::kMasked) {
    const hn::RebindToSigned<Tag> bits;
    const auto clamped =
        hn::Eq(hn::BitCast(bits, load(from + Layout::kCoupling)), hn::BitCast(bits, splat(kClampedCoupling)));
    levels.before =
        hn::IfThenElse(hn::RebindMask(Tag(), clamped), splat(Point::clamp().before), levels.before);
  }
  return levels;
}

// A padded row is spread over the tile and its halo pieces. This cuts the row's slots into ranges within
// which each lane stays in one piece, and calls `action(first slot, count, runs)` for each range. `runs` has
// each lane's first point; lanes outside every piece point into `spare`.
template <class Action>
HWY_INLINE void for_each_span(Index row, Index slots, const Piece& tile, std::span<const Piece> halo,
                              Point* spare, const Action& action) {
  struct Span {
    Index left, right;
    Point* points;
  };
  std::array<Span, 3> spans{};  // west, middle and east, in any order
  std::size_t found = 0;
  const auto consider = [&](const Piece& piece) {
    if (piece.where.top <= row && row < piece.where.bottom) {
      spans[found++] = {piece.where.left, piece.where.right, piece.points.row(row - piece.where.top)};
    }
  };
  consider(tile);
  for (const Piece& piece : halo) consider(piece);

  for (Index slot = 0; slot < slots;) {
    Runs runs;
    Index count = slots - slot;
    for (Index lane = 0; lane < kLanes; ++lane) {
      const Index column = lane * slots + slot;
      runs[lane] = spare;
      for (const Span& span : std::span(spans.data(), found)) {
        if (column >= span.right) continue;
        count = std::min(count, (column < span.left ? span.left : span.right) - column);
        if (column >= span.left) runs[lane] = span.points + (column - span.left);
      }
    }
    action(slot, count, runs);
    slot += count;
  }
}

// The processor's own prefetching follows neither the lanes' short runs nor the window's long stride.
HWY_INLINE void prefetch(const Point* next_row, Index slot, const double* in_window, Index stride) {
  constexpr Index kSlotsAhead = 6;
  constexpr Index kLine = 64;
  for (Index byte = 0; byte < kLanes * Index{sizeof(Point)}; byte += kLine) {
    __builtin_prefetch(reinterpret_cast<const char*>(next_row + slot * kLanes) + byte, 0, 2);
    __builtin_prefetch(reinterpret_cast<const char*>(in_window + kSlotsAhead * stride) + byte);
  }
}

inline const Point* row_after(const Piece& tile, Index row) {
  return tile.points.row(std::clamp<Index>(row + 1 - tile.where.top, 0, tile.points.height() - 1));
}

// Copies a row from the tile and its halo into the window. Lanes beyond the row's end read from `zeros`,
// which has `window.slots` points.
template <class Layout>
HWY_NOINLINE void take_row(const TileJob& job, const Layout window, Index row, Point* zeros) {
  const Point* next_row = row_after(job.tile, row);
  for_each_span(row, window.slots, job.tile, job.halo, zeros,
                [&](Index first, Index count, const Runs runs) HWY_ATTR {
                  double* to = window.at(0, row, first);
                  for (Index i = 0; i < count; ++i, to += window.stride) {
                    prefetch(next_row, first + i, to, window.stride);
                    put(window, gather(runs, i), first + i, to);
                  }
                });
}

// Copies a finished row from the window back to the tile. Lanes outside the tile write to `trash`, which has
// `window.slots` points.
template <class Layout>
HWY_NOINLINE void give_row(const TileJob& job, const Layout window, Index row, Point* trash) {
  const Point* next_row = row_after(job.tile, row);
  for_each_span(row, window.slots, job.tile, {}, trash,
                [&](Index first, Index count, const Runs runs) HWY_ATTR {
                  const double* from = window.at(0, row, first);
                  const Index now = (job.steps & 1) * kLanes;
                  for (Index i = 0; i < count; ++i, from += window.stride) {
                    prefetch(next_row, first + i, from, window.stride);
                    scatter(get<Layout>(from, now), runs, i);
                  }
                });
}

}  // namespace scree::wave::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
