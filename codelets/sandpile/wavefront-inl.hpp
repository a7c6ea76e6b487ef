// Sweeps over planes. A synchronous step updates every cell, from one falling buffer into the other. An
// asynchronous step updates one colour in place, and two steps make a sweep. Several steps run as a wavefront
// down the rows, which keeps them in the first-level cache.

#if defined(SCREE_SANDPILE_WAVEFRONT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_SANDPILE_WAVEFRONT_INL
#undef SCREE_SANDPILE_WAVEFRONT_INL
#else
#define SCREE_SANDPILE_WAVEFRONT_INL
#endif

#include <algorithm>
#include <array>

#include "codelets/sandpile/planes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::sandpile::HWY_NAMESPACE {

// Whether, between two sweeps, the falling grains of these columns have yet to be added to their neighbours.
// In the asynchronous order, those of the second colour have been added already.
inline bool still_falling(Order order, Index first_colour, Index row, Index parity) {
  return order == Order::synchronous || ((row + parity) & 1) == first_colour;
}

template <class Form, Order kOrder>
class Wavefront {
  using Lane = typename Form::Lane;
  static constexpr bool kSynchronous = kOrder == Order::synchronous;
  static constexpr Index kStepsInSweep = kSynchronous ? 1 : 2;
  static constexpr Index kColoursInStep = kSynchronous ? 2 : 1;
  static constexpr Index kDeepestPass = 16;

 public:
  Wavefront(const Planes<Form>& planes, const SweepJob& job)
      : planes_(planes),
        job_(job),
        sink_row_(planes.extent.height < Form::kStrips * planes.rows ? planes.extent.height % planes.rows
                                                                     : -1),
        relay_row_(job.relays.last_row ? (planes.extent.height - 1) % planes.rows : -1) {}

  // The falling grains are in buffer 0, before and after.
  SweepResult run() {
    mark_columns(planes_.live_columns(0), Rect::of(planes_.extent));
    mark_columns(planes_.watched_columns(0), job_.watched);

    const Index steps = job_.sweeps * kStepsInSweep;
    const Index deepest = deepest_pass();
    Index step = 0;
    while (step < steps && (!job_.lazy || (step > 0 && last_toppling_ == step) || unstable(step, false))) {
      const Index left = steps - step;
      const Index count = round_up(divide_up(left, divide_up(left, deepest)), kStepsInSweep);
      pass(step, count);
      step += count;
    }

    const bool active = unstable(step, true);
    for (Index row = 0; buffer_at(step) == 1 && row < planes_.rows; ++row) {
      std::copy_n(planes_.falling(1, row, 0), planes_.falling_length, planes_.falling(0, row, 0));
    }
    return {divide_up(last_toppling_, kStepsInSweep), active};
  }

 private:
  static Index buffer_at(Index step) { return kSynchronous ? step & 1 : 0; }

  // As many steps, in whole sweeps, as keep the wavefront's rows within the first-level cache.
  Index deepest_pass() const {
    const Index fitting = job_.l1_bytes / (planes_.pitch * Index{sizeof(Lane)}) - 3;
    return std::clamp<Index>(fitting / kStepsInSweep * kStepsInSweep, 4, kDeepestPass);
  }

  void mark_columns(Lane* masks, Rect columns) const {
    std::fill_n(masks, 2 * planes_.length, 0);
    for (Index parity = 0; parity < 2; ++parity, masks += planes_.length) {
      std::fill(masks + (columns.left + 1 - parity) / 2, masks + (columns.right + 1 - parity) / 2,
                static_cast<Lane>(~Lane{0}));
    }
  }

  // Whether one of these stored rows holds the relays, or the sinks below the rectangle.
  bool ends_within(Index first, Index last) const {
    const auto within = [&](Index row) { return row >= 0 && first <= row && row <= last; };
    return within(sink_row_) || within(relay_row_);
  }

  RowUpdate plan(Index step, Index row, Index colour) const {
    const Index parity = kSynchronous ? colour : ~(row + step + job_.first_colour) & 1;
    return {planes_, step, row, parity, buffer_at(step), buffer_at(step + 1), job_.relays.last_column};
  }

  // Runs `count` steps. The last row of each strip is next to the first row of the following strip, so the
  // stored rows form a ring, with a seam between the last and the first. The wavefront first updates a
  // trapezoid, in which each step keeps one row further from the seam. The triangle that remains round the
  // seam is then updated a step at a time.
  void pass(Index first, Index count) {
    const Index rows = planes_.rows;
    std::array<RowUpdate, kDeepestPass * kColoursInStep> front;
    for (Index i = 0; i < count * kColoursInStep; ++i) {
      front[i] = plan(first + i / kColoursInStep, 1 - i / kColoursInStep, i % kColoursInStep);
    }
    for (Index down = 0; down < rows - 2; down += 2) {
      const RowUpdate* end = front.data() + std::min(count, down / 2 + 1) * kColoursInStep;
      const RowUpdate* next = front.data();
      if (!ends_within(down + 2 - count, down + 2)) {
        // Once a step is known to have toppled a watched cell, it can use the fast loop, which doesn't check.
        next = std::min(end, next + std::max<Index>(0, last_toppling_ - first) * kColoursInStep);
        update_unwatched(front.data(), next, down);
      }
      for (; next != end; ++next) update<2>(*next, down);
    }

    for (Index step = 0; step < count; ++step) {
      join_strips(buffer_at(first + step));
      const Index seam = std::min(step + 1, rows);
      update_range(first + step, std::max(rows - seam, seam), rows);
      update_range(first + step, 0, seam);
    }
  }

  void update_range(Index step, Index top, Index bottom) {
    for (Index colour = 0; colour < kColoursInStep; ++colour) {
      const RowUpdate at = plan(step, top, colour);
      Index down = 0;
      for (; top + down + 1 < bottom; down += 2) {
        const Index row = top + down;
        if (step < last_toppling_ && row != 0 && !ends_within(row, row + 1)) {
          update_unwatched(&at, &at + 1, down);
        } else {
          update<2>(at, down);
        }
      }
      if (top + down < bottom) update<1>(at, down);
    }
  }

  void join_strips(Index buffer) const {
    if constexpr (Form::kStrips > 1) {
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

  HWY_INLINE void update_unwatched(const RowUpdate* first, const RowUpdate* end, Index down) const {
    if (planes_.has_sinks) {
      update_row_pairs<Form, true>(planes_.rest(down, 0), planes_.live_columns(0), first, end,
                                   planes_.length);
    } else {
      update_row_pairs<Form, false>(planes_.rest(down, 0), planes_.live_columns(0), first, end,
                                    planes_.length);
    }
  }

  // The slow form of an update, `down` rows lower than planned. It also clears the sinks' falling grains,
  // notes whether a watched cell toppled, and counts the top row's topplings.
  template <Index kRows>
  HWY_NOINLINE void update(const RowUpdate& at, Index down) {
    update_rows<Form, kRows>(planes_.rest(down, 0), planes_.live_columns(0), at, planes_.length);
    for (Index i = 0; i < kRows; ++i) {
      const Index row = at.row + down + i;
      const Index parity = at.parity ^ i;
      if (planes_.has_sinks)
        silence_inner_sinks(planes_.falling(at.to, row, parity), planes_.sinks(row, parity));
      if (row == sink_row_) silence_sink(planes_.falling(at.to, row, parity));
      if (row == relay_row_) relay(planes_.falling(at.to, row, parity));
      if (last_toppling_ <= at.step && any_falling(at.from, row, 1 - parity, true))
        last_toppling_ = at.step + 1;
      if (row == 0 && job_.spills.north.counts != nullptr) count_top_row(at.from, 1 - parity);
    }
  }

  // If the rectangle doesn't fill its strips, the row below it is stored and updated like any other. It is a
  // sink, so clear its falling grains.
  void silence_sink(Lane* falling) const {
    const Lane live = strips_within(sink_row_, Rect::of(planes_.extent));
    for (Index i = 0, end = planes_.length; i < end; ++i) falling[i] &= live;
  }

  void relay(Lane* HWY_RESTRICT falling) const {
    const Lane* north = falling - planes_.pitch;
    const Lane strip = Form::strip_mask((planes_.extent.height - 1) / planes_.rows);
    for (Index i = 0, end = planes_.length; i < end; ++i) falling[i] ^= (falling[i] ^ north[i]) & strip;
  }

  void silence_inner_sinks(Lane* falling, const Lane* sinks) const {
    const Tag<Lane> tag;
    for (Index i = 0, end = planes_.length; i < end; i += static_cast<Index>(hn::Lanes(tag)))
      hn::Store(hn::AndNot(hn::Load(tag, sinks + i), hn::Load(tag, falling + i)), tag, falling + i);
  }

  Lane strips_within(Index row, Rect rect) const {
    Lane strips = 0;
    for (Index strip = 0; strip < Form::kStrips; ++strip, row += planes_.rows) {
      if (rect.top <= row && row < rect.bottom) strips |= Form::strip_mask(strip);
    }
    return strips;
  }

  bool any_falling(Index buffer, Index row, Index parity, bool watched_only) const {
    const Tag<Lane> tag;
    const Lane* falling = planes_.falling(buffer, row, parity);
    const Lane* columns = watched_only ? planes_.watched_columns(parity) : planes_.live_columns(parity);
    auto seen = hn::Zero(tag);
    for (Index i = 0; i < planes_.length; i += planes_.lanes) {
      seen = hn::OrAnd(seen, hn::Load(tag, falling + i), hn::Load(tag, columns + i));
    }
    if (hn::AllTrue(tag, hn::Eq(seen, hn::Zero(tag)))) return false;
    if (watched_only) seen = hn::And(seen, hn::Set(tag, strips_within(row, job_.watched)));
    return !hn::AllTrue(tag, hn::Eq(seen, hn::Zero(tag)));
  }

  // Whether any cell is unstable; `steps` must make whole sweeps. Before the first step, the lanes kernel may
  // have unstable cells of the second colour, which the falling planes don't show, so the answer then is yes.
  bool unstable(Index steps, bool watched_only) const {
    if (steps == 0 && !kSynchronous && Form::kStrips == 1) return true;
    for (Index row = 0; row < planes_.rows; ++row) {
      for (Index parity = 0; parity < 2; ++parity) {
        if (still_falling(kOrder, job_.first_colour, row, parity) &&
            any_falling(buffer_at(steps), row, parity, watched_only)) {
          return true;
        }
      }
    }
    return false;
  }

  void count_top_row(Index buffer, Index parity) const {
    const Tag<Lane> tag;
    const Lane* falling = planes_.falling(buffer, 0, parity);
    const Lane* watched = planes_.watched_columns(parity);
    std::uint64_t* counts = job_.spills.north.counts + parity;
    const Index cells = (planes_.extent.width + 1 - parity) / 2;
    for (Index first = 0; first < cells; first += planes_.lanes) {
      const auto fallen = hn::And(hn::Load(tag, falling + first), hn::Set(tag, Form::strip_mask(0)));
      if (hn::AllTrue(tag, hn::Eq(fallen, hn::Zero(tag)))) continue;
      for (Index i = first, end = std::min(first + planes_.lanes, cells); i < end; ++i) {
        counts[2 * i] += falling[i] & watched[i] & Form::strip_mask(0);
      }
    }
  }

  const Planes<Form> planes_;
  const SweepJob job_;
  const Index sink_row_;
  const Index relay_row_;
  Index last_toppling_ = 0;  // in steps
};

template <class Form>
SweepResult run_wavefront(const Planes<Form>& planes, const SweepJob& job) {
  if (job.order == Order::synchronous) return Wavefront<Form, Order::synchronous>(planes, job).run();
  return Wavefront<Form, Order::asynchronous>(planes, job).run();
}

}  // namespace scree::sandpile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
