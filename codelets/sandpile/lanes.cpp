// The kernel for heights of any size: one cell a vector lane. In the asynchronous order, the cells of a
// vector topple at once, and the vectors in place.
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
  static constexpr Index kBands = 1;
  static constexpr Index kRestPlanes = 1;

  static Lane band_mask(Index /*band*/) { return static_cast<Lane>(~Lane{0}); }
  static std::uint64_t in_band(Lane falling, Index /*band*/) { return falling; }

  static HWY_INLINE Vector pair(Vector first, Vector second) { return hn::Add(first, second); }

  static HWY_INLINE Vector absorb(Lane* rest, Vector /*a*/, Vector a_pair, Vector /*b*/, Vector b_pair) {
    const Tag<Lane> tag;
    const Vector height = hn::Add(hn::Add(a_pair, b_pair), hn::Load(tag, rest));
    hn::Store(hn::And(height, hn::Set(tag, 3)), tag, rest);
    return hn::ShiftRight<2>(height);
  }

  static void merge(Lane* falling, Lane* held, Index length) {
    for (Index i = 0; i < length; ++i) {
      falling[i] += held[i];
      held[i] = 0;
    }
  }

  static void pack(View<Lane> cells, const Planes<Lanes>& planes, Index row) {
    std::memset(planes.rest(row, 0), 0, 2 * planes.length * sizeof(Lane));
    if (row >= cells.height()) return;
    const Lane* HWY_RESTRICT heights = cells.row(row);
    for (Index parity = 0; parity < 2; ++parity) {
      Lane* HWY_RESTRICT rest = planes.rest(row, parity);
      Lane* HWY_RESTRICT falling = planes.falling(0, row, parity);
      for (Index i = 0, end = (cells.width() + 1 - parity) / 2; i < end; ++i) {
        rest[i] = heights[2 * i + parity] % 4;
        falling[i] = heights[2 * i + parity] / 4;
      }
    }
  }

  static void unpack(const Planes<Lanes>& planes, Index row, const Lane* even_falling, const Lane* odd_falling,
                     View<Lane> cells) {
    if (row >= cells.height()) return;
    Lane* HWY_RESTRICT heights = cells.row(row);
    const Lane* even = planes.rest(row, 0);
    const Lane* odd = planes.rest(row, 1);
    const Index pairs = cells.width() / 2;
    for (Index i = 0; i < pairs; ++i) {
      heights[2 * i] = even[i] + 4 * even_falling[i];
      heights[2 * i + 1] = odd[i] + 4 * odd_falling[i];
    }
    if (cells.width() % 2 == 1) heights[2 * pairs] = even[pairs] + 4 * even_falling[pairs];
  }
};

}  // namespace

SweepResult sweep_lanes(RawView cells, const SweepJob& job) {
  return visit_unsigned(cells, [&]<class Cell>(View<Cell> typed) { return run_wavefront<Lanes<Cell>>(typed, job); });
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
