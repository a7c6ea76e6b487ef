// The kernel for heights of any size, with one cell in each vector lane. In the asynchronous order, it
// updates the cells in place, one chessboard colour at a time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/sandpile/lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "codelets/sandpile/wavefront-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::sandpile::HWY_NAMESPACE {
namespace {

template <class Cell>
struct Lanes {
  using Lane = Cell;
  using Vector = hn::Vec<Tag<Lane>>;
  static constexpr Index kStrips = 1;
  static constexpr Index kRestPlanes = 1;

  static Lane strip_mask(Index /*strip*/) { return static_cast<Lane>(~Lane{0}); }

  static HWY_INLINE Vector pair(Vector first, Vector second) { return hn::Add(first, second); }

  static HWY_INLINE Vector absorb(Lane* rest, Vector /*a*/, Vector a_pair, Vector /*b*/, Vector b_pair) {
    const Tag<Lane> tag;
    const Vector height = hn::Add(hn::Add(a_pair, b_pair), hn::Load(tag, rest));
    hn::Store(hn::And(height, hn::Set(tag, 3)), tag, rest);
    return hn::ShiftRight<2>(height);
  }
};

// Splits each height into its rest and its falling grains. In the asynchronous order, the second colour
// topples later, so all its grains go into the rest.
template <class Cell>
void split(View<Cell> cells, const Planes<Lanes<Cell>>& planes, const SweepJob& job) {
  std::fill(planes.rest(-1, 0), planes.rest(planes.rows + 1, 0), 0);
  for (Index row = 0; row < cells.height(); ++row) {
    for (Index parity = 0; parity < 2; ++parity) {
      const Cell* HWY_RESTRICT heights = cells.row(row) + parity;
      Cell* HWY_RESTRICT rest = planes.rest(row, parity);
      Cell* HWY_RESTRICT falling = planes.falling(0, row, parity);
      const Cell kept = still_falling(job.order, job.first_colour, row, parity) ? 3 : ~Cell{0};
      for (Index i = 0, end = (cells.width() + 1 - parity) / 2; i < end; ++i) {
        rest[i] = heights[2 * i] & kept;
        falling[i] = static_cast<Cell>(heights[2 * i] & ~kept) / 4;
      }
    }
  }
}

template <class Cell>
void join(const Planes<Lanes<Cell>>& planes, const SweepJob& job, View<Cell> cells) {
  const Index pairs = cells.width() / 2;
  for (Index row = 0; row < cells.height(); ++row) {
    for (Index parity = 0; parity < 2; ++parity) {
      if (!still_falling(job.order, job.first_colour, row, parity)) continue;
      Cell* HWY_RESTRICT rest = planes.rest(row, parity);
      const Cell* falling = planes.falling(0, row, parity);
      for (Index i = 0, end = planes.length; i < end; ++i) rest[i] += 4 * falling[i];
    }
    Cell* HWY_RESTRICT heights = cells.row(row);
    const Cell* even = planes.rest(row, 0);
    const Cell* odd = planes.rest(row, 1);
    for (Index i = 0; i < pairs; ++i) {
      heights[2 * i] = even[i];
      heights[2 * i + 1] = odd[i];
    }
    if (cells.width() % 2 == 1) heights[2 * pairs] = even[pairs];
  }
}

template <class Cell>
SweepResult sweep_cells(View<Cell> cells, const SweepJob& job) {
  const Planes<Lanes<Cell>> planes(cells.extent(), job.order, job.workspace, !job.sinks.none());
  split(cells, planes, job);
  planes.mark(job.sinks);
  const SweepResult result = run_wavefront(planes, job);
  join(planes, job, cells);
  return result;
}

}  // namespace

SweepResult sweep_lanes(RawView cells, const SweepJob& job) {
  return visit_unsigned(cells, [&](auto typed) { return sweep_cells(typed, job); });
}

}  // namespace scree::sandpile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree::sandpile {

HWY_EXPORT(sweep_lanes);
SweepResult sweep_lanes(RawView cells, const SweepJob& job) noexcept {
  return HWY_DYNAMIC_DISPATCH(sweep_lanes)(cells, job);
}

}  // namespace scree::sandpile
#endif
