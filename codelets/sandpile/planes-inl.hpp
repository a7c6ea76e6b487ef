// The memory layout and the update that the lanes kernel and the bit-sliced kernel share.
//
// A height h is split into its rest (h mod 4) and its falling grains (h / 4), each stored in planes of its
// own. An update adds the four neighbours' falling grains to the rest, and splits the sum again. Even and odd
// columns (the two parities) are stored apart, so that a vector holds one colour of the chessboard. The
// template parameter `Form` gives the type of a lane and the addition: see lanes.cpp and bits.cpp. A sink
// inside the rectangle is a cell whose falling grains are always set to zero.

#if defined(SCREE_SANDPILE_PLANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_SANDPILE_PLANES_INL
#undef SCREE_SANDPILE_PLANES_INL
#else
#define SCREE_SANDPILE_PLANES_INL
#endif

#include <hwy/highway.h>

#include "codelets/pinned-inl.hpp"
#include "codelets/sandpile/sweep.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::sandpile::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class Lane>
using Tag = hn::CappedTag<Lane, kWidestVectorBytes / sizeof(Lane)>;

using scree::HWY_NAMESPACE::pinned;

template <class Lane>
HWY_INLINE hn::Vec<Tag<Lane>> load_once(const Lane* from) {
  return pinned(hn::Load(Tag<Lane>(), from));
}

// The rectangle is cut into `Form::kStrips` strips of `rows` rows, and a lane holds the same cell of each
// strip. All the planes of a row are adjacent in memory, so that a sweep streams through the cache.
template <class Form>
class Planes {
 public:
  using Lane = typename Form::Lane;

  Planes(Extent cells, Order order, std::byte* memory, bool with_sinks)
      : extent(cells),
        lanes(static_cast<Index>(hn::Lanes(Tag<Lane>()))),
        // Strips start on even rows, so that a lane holds one colour.
        rows(round_up(divide_up(cells.height, Form::kStrips), 2)),
        length(round_up(divide_up(cells.width, 2), lanes)),
        falling_length(2 * length + lanes),
        buffers(order == Order::synchronous ? 2 : 1),
        has_sinks(with_sinks),
        pitch(2 * Form::kRestPlanes * length + (buffers + (has_sinks ? 1 : 0)) * falling_length),
        masks_(reinterpret_cast<Lane*>(memory)),
        first_row_(masks_ + kMasks * length + pitch) {}

  // A row's rests: `Form::kRestPlanes` consecutive vectors for each vector of cells.
  Lane* rest(Index row, Index parity) const {
    return first_row_ + row * pitch + parity * Form::kRestPlanes * length;
  }
  // A row's falling grains. Only the synchronous order has a buffer 1. Rows -1 and `rows` exist too, and a
  // vector of zeros between the two parities stands for the sinks to the east and west.
  Lane* falling(Index buffer, Index row, Index parity) const {
    return rest(row, 2) + buffer * falling_length + parity * (length + lanes);
  }
  // A row's mask of sinks, laid out like a falling buffer. It exists only if `has_sinks`.
  Lane* sinks(Index row, Index parity) const { return falling(buffers, row, parity); }
  Lane* live_columns(Index parity) const { return masks_ + parity * length; }
  Lane* watched_columns(Index parity) const { return masks_ + (2 + parity) * length; }

  // Sets the bits of `cells` in the mask of sinks, which must be all zeros before.
  void mark(const Sinks& cells) const {
    for (Index row = 0; has_sinks && row < extent.height; ++row) {
      const Lane strip = Form::strip_mask(row / rows);
      cells.for_each_sink_run(row, [&](Index left, Index right) {
        for (Index parity = 0; parity < 2; ++parity) {
          Lane* plane = sinks(row % rows, parity);
          for (Index i = (left + 1 - parity) / 2, end = (right + 1 - parity) / 2; i < end; ++i)
            plane[i] |= strip;
        }
      });
    }
  }

  const Extent extent;
  const Index lanes;           // in a vector
  const Index rows;            // in a strip
  const Index length;          // lanes in one parity of a row
  const Index falling_length;  // lanes in both parities of a falling buffer
  const Index buffers;
  const bool has_sinks;
  const Index pitch;

 private:
  static constexpr Index kMasks = 4;

  Lane* masks_;
  Lane* first_row_;
};

// The addresses for updating one colour in two rows: the columns of `parity` in `row`, and the other columns
// in the row below. An upper cell and the lower cell diagonally next to it have two neighbours in common,
// `beside` and `south`, whose sum is computed once.
struct RowUpdate {
  RowUpdate() = default;

  template <class Form>
  RowUpdate(const Planes<Form>& planes, Index of_step, Index upper_row, Index upper_parity, Index from_buffer,
            Index to_buffer, bool has_relay_column)
      : step(of_step), row(upper_row), parity(upper_parity), from(from_buffer), to(to_buffer) {
    const Index other = 1 - parity;
    const auto* base = planes.rest(0, 0);
    north = planes.falling(from, row - 1, parity) - base;
    beside = planes.falling(from, row, other) - base;
    across = beside + parity - other;
    south = north + 2 * planes.pitch;
    lower_across = south + other - parity;
    lower_south = beside + 2 * planes.pitch;
    upper_rest = planes.rest(row, parity) - base;
    lower_rest = planes.rest(row + 1, other) - base;
    upper_falling = planes.falling(to, row, parity) - base;
    lower_falling = planes.falling(to, row + 1, other) - base;
    to_sinks = (planes.buffers - to) * planes.falling_length;
    upper_live = (parity + 1) * planes.length - planes.lanes;
    lower_live = (other + 1) * planes.length - planes.lanes;
    const Index last = planes.extent.width - 1;
    relay_row = !has_relay_column ? 2 : last % 2 == parity ? 0 : 1;
    relay = (relay_row == 0 ? upper_falling : lower_falling) + last / 2;
    relayed = (relay_row == 0 ? std::min(beside, across) : std::min(south, lower_across)) + last / 2;
  }

  Index step, row, parity, from, to;
  // Offsets from `rest(0, 0)`. They are computed once; moving the base address applies them to lower rows.
  Index north, beside, across, south, lower_across, lower_south;
  Index upper_rest, lower_rest, upper_falling, lower_falling;
  // Offsets into `live_columns` of the masks for the last vector of each row.
  Index upper_live, lower_live;
  Index to_sinks;  // the offset from a row's new falling grains to its mask of sinks
  // Which of the two rows has a relay of this colour, or 2; and the offsets of it and its west neighbour.
  Index relay_row, relay, relayed;
};

template <class Form, Index kRows, bool kSinks = false, class Lane>
HWY_INLINE void update_rows(Lane* base, const Lane* live, const RowUpdate& at, Index length) {
  const Tag<Lane> tag;
  const auto lanes = static_cast<Index>(hn::Lanes(tag));
  const Lane* north = base + at.north;
  const Lane* beside = base + at.beside;
  const Lane* across = base + at.across;
  const Lane* south = base + at.south;
  const Lane* lower_across = base + at.lower_across;
  const Lane* lower_south = base + at.lower_south;
  Lane* upper_rest = base + at.upper_rest;
  Lane* lower_rest = base + at.lower_rest;
  Lane* upper = base + at.upper_falling;
  Lane* lower = base + at.lower_falling;
  const Lane* upper_sinks = upper + at.to_sinks;
  const Lane* lower_sinks = lower + at.to_sinks;

  auto upper_falling = hn::Zero(tag);
  auto lower_falling = hn::Zero(tag);
  Index i = 0;
#pragma GCC unroll 2
  do {
    const auto shared = load_once(beside + i);
    const auto shared_pair = Form::pair(shared, hn::Load(tag, south + i));
    const auto above = load_once(north + i);
    const auto upper_pair = Form::pair(above, hn::LoadU(tag, across + i));
    auto below = above;
    auto lower_pair = upper_pair;
    if constexpr (kRows == 2) {
      below = load_once(lower_south + i);
      lower_pair = Form::pair(below, hn::LoadU(tag, lower_across + i));
    }
    upper_falling = Form::absorb(upper_rest + Form::kRestPlanes * i, shared, shared_pair, above, upper_pair);
    if constexpr (kSinks) upper_falling = hn::AndNot(hn::Load(tag, upper_sinks + i), upper_falling);
    hn::Store(upper_falling, tag, upper + i);
    if constexpr (kRows == 2) {
      lower_falling =
          Form::absorb(lower_rest + Form::kRestPlanes * i, shared, shared_pair, below, lower_pair);
      if constexpr (kSinks) lower_falling = hn::AndNot(hn::Load(tag, lower_sinks + i), lower_falling);
      hn::Store(lower_falling, tag, lower + i);
    }
    i += lanes;
  } while (i < length);

  // The last vector may reach past the rectangle. Those columns are sinks, so clear their falling grains.
  hn::Store(hn::And(upper_falling, hn::Load(tag, live + at.upper_live)), tag, upper + length - lanes);
  if constexpr (kRows == 2) {
    hn::Store(hn::And(lower_falling, hn::Load(tag, live + at.lower_live)), tag, lower + length - lanes);
  }
  if (at.relay_row < kRows) base[at.relay] = base[at.relayed];
}

// The hot loop. It is not inlined, so that it has all the registers to itself.
template <class Form, bool kSinks, class Lane>
HWY_NOINLINE void update_row_pairs(Lane* base, const Lane* live, const RowUpdate* next, const RowUpdate* end,
                                   Index length) {
  for (; next != end; ++next) update_rows<Form, 2, kSinks>(base, live, *next, length);
}

}  // namespace scree::sandpile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
