// The form in which the lane and the bit-sliced kernel hold a rectangle, and their one update.
//
// A cell is split into its rest (h mod 4) and what is falling from it (h / 4). An update adds the neighbours'
// falling grains to the rest, and splits again. Even and odd columns are stored apart, so that a vector holds
// one colour of the chessboard. A `Form` says what a lane is and how it adds. A sink inside the rectangle is
// a cell from which nothing falls.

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

// A lane holds `Form::kStrips` cells of one column, `rows` rows apart. A row's planes lie together, so that
// the rows stream through the cache.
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

  // For each vector of cells, `Form::kRestPlanes` vectors.
  Lane* rest(Index row, Index parity) const {
    return first_row_ + row * pitch + parity * Form::kRestPlanes * length;
  }
  // Only the synchronous order has a buffer 1. Rows -1 and `rows` exist too, and a vector of zeros between
  // the parities is the sink to east and west.
  Lane* falling(Index buffer, Index row, Index parity) const {
    return rest(row, 2) + buffer * falling_length + parity * (length + lanes);
  }
  // Laid out as a falling buffer, if there are any.
  Lane* sinks(Index row, Index parity) const { return falling(buffers, row, parity); }
  Lane* live_columns(Index parity) const { return masks_ + parity * length; }
  Lane* watched_columns(Index parity) const { return masks_ + (2 + parity) * length; }

  // The plane of sinks must be zero.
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

// An update of one colour in two rows: in `row` the columns of `parity`, in the next the others. The upper
// cell's `beside` and `south` neighbours are also the lower one's, so they share part of the sum.
struct RowUpdate {
  RowUpdate() = default;

  template <class Form>
  RowUpdate(const Planes<Form>& planes, Index of_step, Index upper_row, Index upper_parity, Index from_buffer,
            Index to_buffer)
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
  }

  Index step, row, parity, from, to;
  // Offsets from the first rest, worked out once and used all down the rows.
  Index north, beside, across, south, lower_across, lower_south;
  Index upper_rest, lower_rest, upper_falling, lower_falling;
  // Offsets of the last vectors' masks.
  Index upper_live, lower_live;
  Index to_sinks;  // from the falling grains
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

  // The columns past the rectangle are sink, and give nothing back.
  hn::Store(hn::And(upper_falling, hn::Load(tag, live + at.upper_live)), tag, upper + length - lanes);
  if constexpr (kRows == 2) {
    hn::Store(hn::And(lower_falling, hn::Load(tag, live + at.lower_live)), tag, lower + length - lanes);
  }
}

// The hot loop, kept apart so that it has all the registers.
template <class Form, bool kSinks, class Lane>
HWY_NOINLINE void update_row_pairs(Lane* base, const Lane* live, const RowUpdate* next, const RowUpdate* end,
                                   Index length) {
  for (; next != end; ++next) update_rows<Form, 2, kSinks>(base, live, *next, length);
}

}  // namespace scree::sandpile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
