// Time skewing, for two levels of cache. A wavefront block is a few whole rows. It is taken through every
// step, and moves up by one row with each, while the rows above it are still in the L2 cache. Within a
// wavefront block, a pass of a few steps works on one column block at a time, which moves back by one slot
// with each step and stays in the L1 cache. window-inl.hpp explains slots and levels.
//
// In the window's layout a row wraps round, so the s-th step of a pass covers slots [s, slots + s). Its first
// two slots are copied past its end, where the next step needs them as neighbours. After the pass, the slots
// past the row's end, called the overhang, are moved back to its start.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/wave/tile.cpp"
#include "codelets/wave/tile.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "codelets/wave/flush_to_zero.hpp"
#include "codelets/wave/march-inl.hpp"
#include "codelets/wave/rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::wave::HWY_NAMESPACE {
namespace {

constexpr int kRowsInRegisters = kLanes > 2 || HWY_ARCH_ARM_A64 ? 4 : 1;
// Two steps at once need 32 registers. With 16, one step of more rows is faster.
constexpr bool kTwoSteps = kLanes == 8 || HWY_ARCH_ARM_A64;
constexpr Index kColumnBlockSlots = 24;
constexpr Index kPassSteps = 8;
constexpr Index kFitsL1 = Index{36} << 10;

struct Shape {
  Shape(Extent padded, Index steps, bool masked)
      : slots(std::max<Index>(2, divide_up(padded.width, kLanes))), slot_doubles((masked ? 3 : 2) * kLanes) {
    // Skewing gains nothing within the L1 cache.
    const bool small = (slots + 3) * slot_doubles * padded.height * Index{sizeof(double)} <= kFitsL1;
    wavefront_rows = small ? padded.height + steps : kWavefrontBlockRows;
    pass = small ? 1 : std::clamp<Index>(slots / 4 * 2, 1, kPassSteps);
    reach = slots + pass + 2;
    depth = std::min(steps + wavefront_rows + 1, padded.height) | 1;  // odd, to spread over the cache's sets
    window_doubles = (reach * depth + padded.height) * slot_doubles;
  }

  Index bytes() const {
    return (window_doubles + reach * kLanes) * Index{sizeof(double)} + 2 * slots * Index{sizeof(Point)};
  }

  Index slots;
  Index slot_doubles;
  Index wavefront_rows;
  Index pass;   // steps in a pass
  Index reach;  // slots in a row, with the overhang
  Index depth;  // rows in the window
  Index window_doubles;
};

template <bool Masked, bool Damped>
class Trip {
 public:
  explicit Trip(const TileJob& job)
      : job_(job),
        shape_(job.padded, job.steps, Masked),
        window_{reinterpret_cast<double*>(job.workspace),
                reinterpret_cast<double*>(job.workspace) + shape_.window_doubles, shape_.slots,
                shape_.depth * shape_.slot_doubles},
        zeros_(reinterpret_cast<Point*>(window_.couplings + shape_.reach * kLanes)) {
    std::fill_n(zeros_, 2 * shape_.slots, Point{});
    // The edge columns and the padding get a coupling of zero, which keeps their heights at zero.
    for (Index slot = 0; slot < shape_.reach; ++slot) {
      for (Index lane = 0; lane < kLanes; ++lane) {
        Index column = lane * shape_.slots + slot;
        while (column >= kLanes * shape_.slots) column -= kLanes * shape_.slots;
        const bool inside = column > 0 && column < job.padded.width - 1;
        window_.couplings[slot * kLanes + lane] = inside ? job.weights.coupling : 0;
      }
    }
  }

  void run() {
    const Rect needed = job_.tile.where.grown(job_.steps).clipped(Rect::of(job_.padded));
    const Index end = std::min(job_.tile.where.bottom, job_.padded.height - 1);
    Index taken = needed.top;
    Index given = std::max<Index>(job_.tile.where.top, 1);
    for (front_ = needed.top + 2; given < end; front_ += shape_.wavefront_rows) {
      const Index next_front = front_ + shape_.wavefront_rows;
      for (; taken < std::min(next_front, needed.bottom); ++taken) take(taken);
      const Index below_the_tile = std::max<Index>(0, front_ - job_.padded.height);
      for (Index done = below_the_tile - below_the_tile % shape_.pass;
           done < std::min(job_.steps, next_front); done += shape_.pass) {
        run_pass(done, std::min(shape_.pass, job_.steps - done));
      }
      for (; given < std::min(next_front - job_.steps, end); ++given) {
        give_row(job_, window_, given, zeros_ + shape_.slots);
      }
    }
  }

 private:
  // Loads a row into the window and starts its overhang. No step writes the edge rows or the couplings, so
  // their whole overhang is filled here.
  void take(Index row) {
    take_row(job_, window_, row, zeros_);
    const Extent overhang{shape_.reach - shape_.slots, 1};
    const bool edge = row == 0 || row == job_.padded.height - 1;
    for (const Index level : {0, -1})
      window_.template lap<1>(window_.at(level, row, 0), edge ? overhang : Extent{2, 1});
    if (Masked) window_.template lap<1>(window_.coupling(row, 0), overhang);
  }

  // The part of `level` that the current wavefront block computes. It leaves out halo rows that are too far
  // away to affect the tile in the remaining steps.
  Rect area(Index level, Index first_slot, Index end_slot) const {
    const Index margin = job_.steps - level;
    return {first_slot, std::max({front_ - level, job_.tile.where.top - margin, Index{1}}), end_slot,
            std::min({front_ + shape_.wavefront_rows - level, job_.tile.where.bottom + margin,
                      job_.padded.height - 1})};
  }

  HWY_NOINLINE void run_pass(Index done, Index steps) {
    const Index slots = shape_.slots;
    const Index first_cut = 2 * steps + 2;
    const Index column_blocks =
        steps == 1 ? 1 : 1 + std::max<Index>(1, (slots - steps + kColumnBlockSlots / 2) / kColumnBlockSlots);
    for (Index column_block = 0; column_block < column_blocks; ++column_block) {
      const Index cut = first_cut + column_block * kColumnBlockSlots;
      const auto area_of = [&](Index step) {
        return area(done + step, column_block == 0 ? step : cut - kColumnBlockSlots - step,
                    column_block == column_blocks - 1 ? slots + step : std::min(slots + step, cut - step));
      };
      for (Index step = 1; step <= steps; ++step) {
        const Rect lead = area_of(step);
        const Rect trail = area_of(step + 1);
        if (kTwoSteps && step < steps && lead.width() >= 2 &&
            std::min(lead.height(), trail.height()) == kWavefrontBlockRows) {
          make_two_levels(done + step++, lead, trail, column_block == 0);
        } else {
          make_level(done + step, lead);
          finish_level(done + step, lead, column_block == 0);
        }
      }
    }
    const Rect rows = area(done + steps, 0, 0);
    window_.template lap<-1>(window_.at(done + steps, rows.top, slots), {steps, rows.height()});
    window_.template lap<-1>(window_.at(done + steps - 1, rows.top, slots), {steps - 1, rows.height()});
  }

  template <int Rows = kRowsInRegisters>
  HWY_NOINLINE void make_level(Index level, Rect part) {
    if (part.width() <= 0) return;
    for (; part.height() >= Rows; part.top += Rows) {
      march<Rows, false, Masked, Damped>(window_, job_.weights, level, part.top, part.left, part.right);
    }
    if constexpr (Rows > 1) {
      if (part.height() > 0) make_level<1>(level, part);
    }
  }

  // Computes `level` in `lead` and the next level in `trail`, in one loop. `trail` is `lead` moved one row up
  // and one slot back, except at the two ends of a row.
  HWY_NOINLINE void make_two_levels(Index level, Rect lead, Rect trail, bool starts_row) {
    if constexpr (kTwoSteps) {
      static_assert(kWavefrontBlockRows % kRowsInRegisters == 0);
      const Index left = std::max(lead.left, trail.left + 1);
      make_level(level, {lead.left, lead.top, left, lead.bottom});
      if (starts_row) extend(level, lead);
      for (Index top = lead.top; top < lead.bottom; top += kRowsInRegisters) {
        march<kRowsInRegisters, true, Masked, Damped>(window_, job_.weights, level, top, left, lead.right);
      }
      make_level(level + 1, {lead.right - 1, trail.top, trail.right, trail.bottom});
      finish_level(level, lead, false);
      finish_level(level + 1, trail, starts_row);
    }
  }

  void extend(Index level, Rect made) {
    window_.template lap<1>(window_.at(level, made.top, made.left), {2, made.height()});
  }

  void finish_level(Index level, Rect made, bool starts_row) {
    if (starts_row) extend(level, made);
    if (!job_.taps.empty()) record(level, made);
  }

  HWY_NOINLINE void record(Index level, Rect made) const {
    auto tap = std::partition_point(job_.taps.begin(), job_.taps.end(),
                                    [&](const Tap& each) { return each.row < made.top; });
    for (; tap != job_.taps.end() && tap->row < made.bottom; ++tap) {
      Index slot = tap->column % shape_.slots;
      Index lane = tap->column / shape_.slots;
      if (slot < made.left) {
        slot += shape_.slots;
        lane = (lane + kLanes - 1) % kLanes;
      }
      if (made.contains(tap->row, slot))
        tap->samples[(level - 1) * tap->stride] = window_.at(level, tap->row, slot)[lane];
    }
  }

  const TileJob& job_;
  const Shape shape_;
  const Window<Masked> window_;
  Point* const zeros_;  // a row of zeros for `take_row`, then a scratch row for `give_row`
  Index front_ = 0;     // the wavefront block's level s starts at row `front_` - s
};

}  // namespace

// A tile that fits in the L1 cache is held whole, and may need more room than a larger one. The lower limit
// covers that case, so the result is enough for every smaller tile too.
Index workspace_bytes(Extent padded, Index steps, bool masked) {
  return std::max(Shape(padded, steps, masked).bytes(), 2 * kFitsL1);
}

void advance_tile(const TileJob& job) {
  const bool damped = job.weights.memory != 1;
  if (job.masked) return damped ? Trip<true, true>(job).run() : Trip<true, false>(job).run();
  return damped ? Trip<false, true>(job).run() : Trip<false, false>(job).run();
}

}  // namespace scree::wave::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree::wave {

HWY_EXPORT(workspace_bytes);
Index workspace_bytes(Extent padded, Index steps, bool masked) noexcept {
  return HWY_DYNAMIC_DISPATCH(workspace_bytes)(padded, steps, masked);
}

HWY_EXPORT(advance_tile);
void advance_tile(const TileJob& job) noexcept {
  const FlushToZero flush;
  HWY_DYNAMIC_DISPATCH(advance_tile)(job);
}

}  // namespace scree::wave
#endif
