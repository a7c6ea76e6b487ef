// The loop nest that the lane and the bit-sliced kernel share, compiled once for each instruction set.
//
// A cell is split into its rest (h mod 4) and what is falling from it (h / 4). Both orders then have one
// update: add the neighbours' falling grains to the rest, and split again. A synchronous step updates every
// cell, from one falling buffer into the other. An asynchronous step updates one colour of the chessboard in
// place, and two steps make a sweep.
//
// Even and odd columns are stored apart, so that a vector holds one colour. Several steps run as a wavefront
// down the rows, which keeps them in the first-level cache.

#if defined(SCREE_SANDPILE_WAVEFRONT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_SANDPILE_WAVEFRONT_INL
#undef SCREE_SANDPILE_WAVEFRONT_INL
#else
#define SCREE_SANDPILE_WAVEFRONT_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstring>

#include "codelets/sandpile/sweep.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::sandpile::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class Lane>
using Tag = hn::CappedTag<Lane, kWidestVectorBytes / sizeof(Lane)>;

// GCC would load a vector again for each use, and loads are what this kernel is short of.
template <class Lane>
HWY_INLINE hn::Vec<Tag<Lane>> load_once(const Lane* from) {
  auto vector = hn::Load(Tag<Lane>(), from);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
  asm("" : "+v"(vector.raw));
#endif
  return vector;
}

// The working copy of a rectangle. A lane holds `Form::kBands` cells of one column, `rows` rows apart.
// A row's planes lie together, so that the rows stream through the cache.
template <class Form>
class Planes {
 public:
  using Lane = typename Form::Lane;

  Planes(Extent extent, Order order, std::byte* memory)
      : lanes(static_cast<Index>(hn::Lanes(Tag<Lane>()))),
        // Bands start on even rows, so that a lane holds one colour.
        rows(round_up(divide_up(extent.height, Form::kBands), 2)),
        length(round_up(divide_up(extent.width, 2), lanes)),
        falling_length(2 * length + lanes),
        pitch(2 * Form::kRestPlanes * length + (order == Order::synchronous ? 2 : 1) * falling_length + (getenv("PAD")?atoi(getenv("PAD")):0)),
        // The asynchronous order hardly uses the second buffer, which is then kept out of the stream.
        second_buffer_(order == Order::synchronous ? falling_length : (rows + 2) * pitch),
        spare_(reinterpret_cast<Lane*>(memory)),
        first_row_(spare_ + kSpareRuns * length + pitch) {
    for (Index buffer = 0; buffer < 2; ++buffer) {
      for (Index row = -1; row <= rows; ++row) {
        std::memset(falling(buffer, row, 0), 0, falling_length * sizeof(Lane));
      }
    }
  }

  // For each vector of cells, `Form::kRestPlanes` vectors.
  Lane* rest(Index row, Index parity) const {
    return first_row_ + row * pitch + parity * Form::kRestPlanes * length;
  }
  // Rows -1 and `rows` exist too. A vector of zeros between the parities is the sink to east and west.
  Lane* falling(Index buffer, Index row, Index parity) const {
    return rest(row, 2) + buffer * second_buffer_ + parity * (length + lanes);
  }
  // One of `kSpareRuns` runs of `length` lanes.
  Lane* spare(Index run) const { return spare_ + run * length; }
  static constexpr Index kSpareRuns = 6;

  const Index lanes;           // in a vector
  const Index rows;            // in a band
  const Index length;          // lanes in one parity of a row
  const Index falling_length;  // lanes in both parities of a falling buffer
  const Index pitch;

 private:
  Index second_buffer_;
  Lane* spare_;
  Lane* first_row_;
};

// One update of one colour in two rows, as offsets from the planes' first lane. The upper row's cells are in
// the columns of `parity`; its `beside` and `south` neighbours are also the lower row's.
struct RowUpdate {
  Index north, beside, across, south, lower_across, lower_south;
  Index upper_rest, lower_rest, upper_falling, lower_falling;
  Index upper_live, lower_live;  // the masks for the rows' last vectors
  Index west_edge, east_edge;    // the lanes whose grains land outside
  Index step, row, parity, from, to;
};

template <class Form, Index kRows, class Lane>
HWY_INLINE void update_rows(Lane* base, const Lane* masks, const RowUpdate& at, Index length) {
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

  auto upper_falling = hn::Zero(tag);
  auto lower_falling = hn::Zero(tag);
  Index i = 0;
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
    hn::Store(upper_falling, tag, upper + i);
    if constexpr (kRows == 2) {
      lower_falling = Form::absorb(lower_rest + Form::kRestPlanes * i, shared, shared_pair, below, lower_pair);
      hn::Store(lower_falling, tag, lower + i);
    }
    i += lanes;
  } while (i < length);

  hn::Store(hn::And(upper_falling, hn::Load(tag, masks + at.upper_live)), tag, upper + length - lanes);
  if constexpr (kRows == 2) {
    hn::Store(hn::And(lower_falling, hn::Load(tag, masks + at.lower_live)), tag, lower + length - lanes);
  }
}

// The hot loop: runs updates until one needs book-keeping, and returns that one.
template <class Form, bool kStopAtSpill, class Lane>
HWY_NOINLINE const RowUpdate* update_quietly(Lane* base, const Lane* masks, const RowUpdate* next,
                                             const RowUpdate* end, Index length) {
  for (; next != end; ++next) {
    if (kStopAtSpill && (base[next->west_edge] | base[next->east_edge]) != 0) break;
    update_rows<Form, 2>(base, masks, *next, length);
  }
  return next;
}

template <class Form, Order kOrder>
class Wavefront {
  using Lane = typename Form::Lane;
  static constexpr bool kSynchronous = kOrder == Order::synchronous;
  static constexpr Index kStepsInSweep = kSynchronous ? 1 : 2;
  static constexpr Index kColoursInStep = kSynchronous ? 2 : 1;
  static constexpr Index kDeepestPass = 16;
  static constexpr Lane kAllBands = static_cast<Lane>(~Lane{0});

 public:
  Wavefront(View<Lane> cells, const SweepJob& job)
      : cells_(cells),
        job_(job),
        planes_(cells.extent(), kOrder, job.workspace),
        last_row_(cells.height() - 1),
        last_column_(cells.width() - 1),
        south_row_(last_row_ % planes_.rows),
        sink_row_(cells.height() < Form::kBands * planes_.rows ? cells.height() % planes_.rows : -1) {}

  SweepResult run() {
    for (Index row = 0; row < planes_.rows; ++row) Form::pack(cells_, planes_, row);
    mark_columns();

    const Index steps = job_.sweeps * kStepsInSweep;
    const Index depth = pass_depth();
    Index step = 0;
    if (!kSynchronous && steps > 0) step = first_sweep();
    while (step < steps && !spill_full_ && (step == 0 || last_toppling_ == step || any_falling(step))) {
      const Index count = std::min(depth, steps - step);
      pass(step, count);
      step += count;
    }

    for (Index row = 0; row < planes_.rows; ++row) {
      Form::unpack(planes_, row, planes_.falling(pending_buffer(step, row, 0), row, 0),
                   planes_.falling(pending_buffer(step, row, 1), row, 1), cells_);
    }
    return {step / kStepsInSweep, divide_up(last_toppling_, kStepsInSweep)};
  }

 private:
  // As many steps as keep the wavefront's rows within the first-level cache, in whole sweeps.
  Index pass_depth() const {
    const Index fitting = job_.l1_bytes / (planes_.pitch * Index{sizeof(Lane)}) - 3;
    return std::clamp<Index>(fitting / kStepsInSweep * kStepsInSweep, 2, kDeepestPass);
  }

  // Where the grains that have not yet fallen are, after `steps` steps.
  static Index pending_buffer(Index steps, Index row, Index parity) {
    if (steps == 0) return 0;
    return (kSynchronous ? steps : row + parity) & 1;
  }

  Lane* live_columns(Index parity) const { return planes_.spare(parity); }
  Lane* watched_columns(Index parity) const { return planes_.spare(2 + parity); }

  void mark_columns() const {
    for (Index column = 0; column < 2 * planes_.length; ++column) {
      const bool watched = job_.watched.left <= column && column < job_.watched.right;
      live_columns(column & 1)[column / 2] = column <= last_column_ ? kAllBands : 0;
      watched_columns(column & 1)[column / 2] = watched ? kAllBands : 0;
    }
  }

  // Both colours start with falling grains, so the first to be updated has two lots to merge.
  Index first_sweep() {
    wrap(0);
    for (Index row = 0; row < planes_.rows; ++row) update<1>(plan(0, row, ~row & 1, 0, 1), 0);
    for (Index row = 0; row < planes_.rows; ++row) {
      Form::merge(planes_.falling(0, row, ~row & 1), planes_.falling(1, row, ~row & 1), planes_.length);
    }
    pass(1, 1);
    return 2;
  }

  // The last row of a band touches the first of the next, so the rows form a ring. A trapezoid leaves that
  // seam alone, and a triangle then closes it.
  void pass(Index first, Index count) {
    const Index rows = planes_.rows;
    std::array<RowUpdate, kDeepestPass * kColoursInStep> front_updates;
    for (Index i = 0; i < count * kColoursInStep; ++i) {
      const Index step = i / kColoursInStep;
      front_updates[i] = plan(first + step, 1 - step, i % kColoursInStep);
    }

    for (Index down = 0; down < rows - 2; down += 2) {
      const RowUpdate* next = front_updates.data();
      const RowUpdate* end = next + std::min(count, down / 2 + 1) * kColoursInStep;
      const bool near_south = down + 1 - count <= south_row_ && south_row_ <= down + 2;
      const bool quiet = !near_south && last_toppling_ == first + count;
      for (; next != end; ++next) {
        if (quiet) {
          Lane* base = planes_.rest(down, 0);
          next = sides_spill_ ? update_quietly<Form, true>(base, planes_.spare(0), next, end, planes_.length)
                              : update_quietly<Form, false>(base, planes_.spare(0), next, end, planes_.length);
          if (next == end) break;
        }
        update<2>(*next, down);
      }
    }

    for (Index step = 0; step < count; ++step) {
      wrap(kSynchronous ? (first + step) & 1 : 0);
      const Index seam = std::min(step + 1, rows);
      update_range(first + step, std::max(rows - seam, seam), rows);
      update_range(first + step, 0, seam);
    }
  }

  void update_range(Index step, Index top, Index bottom) {
    for (Index colour = 0; colour < kColoursInStep; ++colour) {
      const RowUpdate at = plan(step, top, colour);
      Index down = 0;
      for (; top + down + 1 < bottom; down += 2) update<2>(at, down);
      if (top + down < bottom) update<1>(at, down);
    }
  }

  RowUpdate plan(Index step, Index row, Index colour) const {
    if (kSynchronous) return plan(step, row, colour, step & 1, ~step & 1);
    return plan(step, row, ~(row + step) & 1, 0, 0);
  }

  RowUpdate plan(Index step, Index row, Index parity, Index from, Index to) const {
    const Index other = 1 - parity;
    const Lane* base = planes_.rest(0, 0);
    const Index beside = planes_.falling(from, row, other) - base;
    const Index south = planes_.falling(from, row + 1, parity) - base;
    const Index last = planes_.length - planes_.lanes;
    return {.north = south - 2 * planes_.pitch,
            .beside = beside,
            .across = beside + parity - other,
            .south = south,
            .lower_across = south + other - parity,
            .lower_south = beside + 2 * planes_.pitch,
            .upper_rest = planes_.rest(row, parity) - base,
            .lower_rest = planes_.rest(row + 1, other) - base,
            .upper_falling = planes_.falling(to, row, parity) - base,
            .lower_falling = planes_.falling(to, row + 1, other) - base,
            .upper_live = parity * planes_.length + last,
            .lower_live = other * planes_.length + last,
            .west_edge = parity == 0 ? south : beside,
            .east_edge = (parity == (last_column_ & 1) ? south : beside) + last_column_ / 2,
            .step = step,
            .row = row,
            .parity = parity,
            .from = from,
            .to = to};
  }

  void wrap(Index buffer) const {
    if constexpr (Form::kBands > 1) {
      const Tag<Lane> tag;
      const Lane* first = planes_.falling(buffer, 0, 0);
      const Lane* last = planes_.falling(buffer, planes_.rows - 1, 0);
      Lane* above = planes_.falling(buffer, -1, 0);
      Lane* below = planes_.falling(buffer, planes_.rows, 0);
      for (Index i = 0, end = planes_.falling_length; i < end; i += static_cast<Index>(hn::Lanes(tag))) {
        hn::Store(hn::ShiftLeft<1>(hn::Load(tag, last + i)), tag, above + i);
        hn::Store(hn::ShiftRight<1>(hn::Load(tag, first + i)), tag, below + i);
      }
    }
  }

  // Runs an update `down` rows lower than planned, and keeps the books.
  template <Index kRows>
  HWY_NOINLINE void update(const RowUpdate& at, Index down) {
    update_rows<Form, kRows>(planes_.rest(down, 0), planes_.spare(0), at, planes_.length);
    for (Index i = 0; i < kRows; ++i) {
      const Index row = at.row + down + i;
      const Index parity = at.parity ^ i;
      const Lane* landed = planes_.falling(at.from, row, 1 - parity);
      if (row == sink_row_) silence_sink(planes_.falling(at.to, row, parity));
      if (last_toppling_ <= at.step) watch(at.step, row, 1 - parity, landed);
      if constexpr (!kSynchronous) count_spills(row, 1 - parity, landed);
    }
  }

  // The row below the rectangle may lie inside a band. It must never give sand back.
  HWY_NOINLINE void silence_sink(Lane* falling) const {
    const Lane live = bands_within(sink_row_, 0, cells_.height());
    for (Index i = 0, end = planes_.length; i < end; ++i) falling[i] &= live;
  }

  Lane bands_within(Index row, Index top, Index bottom) const {
    Lane bands = 0;
    for (Index band = 0; band < Form::kBands; ++band, row += planes_.rows) {
      if (top <= row && row < bottom) bands |= Form::band_mask(band);
    }
    return bands;
  }

  HWY_NOINLINE void watch(Index step, Index row, Index parity, const Lane* falling) {
    const Tag<Lane> tag;
    const Lane* columns = watched_columns(parity);
    auto seen = hn::Zero(tag);
    for (Index i = 0; i < planes_.length; i += planes_.lanes) {
      seen = hn::OrAnd(seen, hn::Load(tag, falling + i), hn::Load(tag, columns + i));
    }
    if (hn::AllTrue(tag, hn::Eq(seen, hn::Zero(tag)))) return;
    seen = hn::And(seen, hn::Set(tag, bands_within(row, job_.watched.top, job_.watched.bottom)));
    if (!hn::AllTrue(tag, hn::Eq(seen, hn::Zero(tag)))) last_toppling_ = step + 1;
  }

  bool any_falling(Index steps) const {
    for (Index row = 0; row < planes_.rows; ++row) {
      for (Index parity = 0; parity < 2; ++parity) {
        if (kSynchronous || ((row + parity) & 1) == 0) {
          if (any(planes_.falling(pending_buffer(steps, row, parity), row, parity))) return true;
        }
      }
    }
    return false;
  }

  bool any(const Lane* falling) const {
    const Tag<Lane> tag;
    auto seen = hn::Zero(tag);
    for (Index i = 0; i < planes_.length; i += planes_.lanes) seen = hn::Or(seen, hn::Load(tag, falling + i));
    return !hn::AllTrue(tag, hn::Eq(seen, hn::Zero(tag)));
  }

  HWY_INLINE void count_spills(Index row, Index parity, const Lane* falling) {
    const Spills& spills = job_.spills;
    if (spills.west.counts != nullptr && parity == 0 && falling[0] != 0) {
      spill_column(spills.west, row, falling[0]);
    }
    if (spills.east.counts != nullptr && parity == (last_column_ & 1) && falling[last_column_ / 2] != 0) {
      spill_column(spills.east, row, falling[last_column_ / 2]);
    }
    if (HWY_UNLIKELY(row == 0)) spill_row(spills.north, 0, parity, falling);
    if (HWY_UNLIKELY(row == south_row_)) spill_row(spills.south, last_row_ / planes_.rows, parity, falling);
  }

  HWY_NOINLINE void spill_column(const Spill& spill, Index row, Lane falling) {
    for (Index band = 0; band < Form::kBands && row <= last_row_; ++band, row += planes_.rows) {
      spill_full_ |= spill.add(row, Form::in_band(falling, band));
    }
  }

  HWY_NOINLINE void spill_row(Spill spill, Index band, Index parity, const Lane* falling) {
    if (spill.counts == nullptr) return;
    const Tag<Lane> tag;
    const auto in_band = hn::Set(tag, Form::band_mask(band));
    const Index cells = (last_column_ + 2 - parity) / 2;
    bool full = false;
    for (Index first = 0; first < cells; first += planes_.lanes) {
      if (hn::AllTrue(tag, hn::Eq(hn::And(hn::Load(tag, falling + first), in_band), hn::Zero(tag)))) continue;
      for (Index i = first, end = std::min(first + planes_.lanes, cells); i < end; ++i) {
        full |= spill.add(2 * i + parity, Form::in_band(falling[i], band));
      }
    }
    spill_full_ |= full;
  }

  const View<Lane> cells_;
  const SweepJob job_;
  const Planes<Form> planes_;
  const Index last_row_;
  const Index last_column_;
  const Index south_row_;
  const Index sink_row_;
  Index last_toppling_ = 0;  // in steps
  bool spill_full_ = false;
  const bool sides_spill_ = job_.spills.west.counts != nullptr || job_.spills.east.counts != nullptr;
};

template <class Form>
SweepResult run_wavefront(View<typename Form::Lane> cells, const SweepJob& job) {
  if (job.order == Order::synchronous) return Wavefront<Form, Order::synchronous>(cells, job).run();
  return Wavefront<Form, Order::asynchronous>(cells, job).run();
}

}  // namespace scree::sandpile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
