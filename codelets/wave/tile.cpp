// Time skewing, for two levels of cache. A wavefront block is a few whole rows. It is taken through every
// level, and moves up by one row with each, while the rows above it are still in the L2 cache. Within a
// wavefront block, a pass of a few levels works on one column block at a time, which moves back by one slot
// with each level and stays in the L1 cache. window-inl.hpp explains slots and levels.
//
// In the window's layout a row wraps round, so the s-th level of a pass covers slots [s, slots + s). Its
// first slots are copied past its end, where the next levels need them. After the pass, the slots past the
// row's end, called the overhang, are moved back to its start.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/wave/tile.cpp"
#include "codelets/wave/tile.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "codelets/wave/flush_to_zero.hpp"
#include "codelets/wave/march-inl.hpp"
#include "codelets/wave/prefetcher.hpp"
#include "codelets/wave/resident-inl.hpp"
#include "codelets/wave/stages-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::wave::HWY_NAMESPACE {
namespace {

constexpr Index kPassLevels = kLanes == 4 ? 16 : 8;

// Skewing gains nothing on a tile that fits in the L1 cache. With two stages its short loops cost more, and a
// larger tile is still faster whole.
constexpr Index most_unskewed_bytes(int stages) { return Index{stages == 1 ? 36 : 144} << 10; }

// Narrower blocks would spend their time starting loops. If these don't fit in the L1 cache either, long
// loops from the L2 cache are faster.
Index column_block_slots(Index slot_doubles, Index l1_bytes) {
  constexpr Index kNarrow = 24;
  return kNarrow * (kWavefrontBlockRows + 2) * slot_doubles * Index{sizeof(double)} <= l1_bytes ? kNarrow
                                                                                                : 256;
}

struct Shape {
  Shape(Extent padded, Index steps, bool masked, int stages, Index l1_bytes)
      : levels(steps * stages), slots(std::max(Index{2} * stages, divide_up(padded.width, kLanes))) {
    const Index slot = slot_doubles(masked, stages);
    const bool small =
        (slots + 3) * slot * padded.height * Index{sizeof(double)} <= most_unskewed_bytes(stages);
    wavefront_rows = small ? padded.height + levels : kWavefrontBlockRows;
    block_slots = column_block_slots(slot, l1_bytes);
    // A row that is one column block has no use for a long pass.
    pass = small ? stages : std::clamp<Index>(slots / 4 * 2, 1, slots <= block_slots ? 2 : kPassLevels);
    reach = slots + pass + Index{2} * stages;
    const Index depth =
        std::min(levels + wavefront_rows + 1, padded.height) | 1;  // odd, to spread over the cache's sets
    stride = depth * slot;
    couplings = reach * stride + padded.height * slot;
    twists = couplings + reach * kLanes;
    spare_rows = twists + (stages == 2 ? twist_doubles(reach, padded.height) : 0);
  }

  Index bytes() const { return spare_rows * Index{sizeof(double)} + 2 * slots * Index{sizeof(Point)}; }

  Index levels;
  Index slots;
  Index wavefront_rows;
  Index block_slots;
  Index pass;   // levels in a pass
  Index reach;  // slots in a row, with the overhang
  Index stride;
  // Where these follow the window in the workspace, in doubles.
  Index couplings, twists, spare_rows;
};

// `Scheme` is OneStage or TwoStages.
template <class Scheme>
class Trip {
 public:
  explicit Trip(const TileJob& job)
      : job_(job),
        shape_(job.padded, job.steps, Layout::kMasked, kStages, job.l1_bytes),
        window_{memory(), memory() + shape_.couplings, shape_.slots, shape_.reach, shape_.stride},
        scheme_(job, window_, memory() + shape_.twists, coming_),
        rows_made_(scheme_.rows_made()),
        zeros_(reinterpret_cast<Point*>(memory() + shape_.spare_rows)) {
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
    const Index levels = shape_.levels;
    const Rect needed = job_.tile.where.grown(levels).clipped(Rect::of(job_.padded));
    const Rect tile = job_.tile.where;
    const Index rows = shape_.wavefront_rows;
    Index taken = needed.top;
    Index given = tile.top;
    for (front_ = needed.top + 1 + rows_made_.top; given < tile.bottom; front_ += rows) {
      const Index next_front = front_ + rows;
      take(whole_rows(taken, std::min(next_front, needed.bottom)));
      taken = next_front;
      plan_prefetches(whole_rows(taken, taken + rows), whole_rows(given, next_front - levels));
      const Index below_the_tile = std::max<Index>(0, front_ - job_.padded.height);
      for (Index done = below_the_tile - below_the_tile % shape_.pass; done < std::min(levels, next_front);
           done += shape_.pass) {
        run_pass(done, std::min(shape_.pass, levels - done));
      }
      const Rect finished = whole_rows(given, std::min(next_front - levels, tile.bottom));
      if (finished.empty()) continue;
      give(finished);
      given = finished.bottom;
    }
  }

 private:
  using Layout = typename Scheme::Layout;
  static constexpr Index kStages = Layout::kStages;

  double* memory() const { return reinterpret_cast<double*>(job_.workspace); }

  // How many slots of a level are copied past its end. Heights are read until two steps later.
  static Index extension(Index level) { return level % kStages == 0 ? 2 * kStages : 2; }

  Rect whole_rows(Index top, Index bottom) const { return {0, top, job_.padded.width, bottom}; }

  void plan_prefetches(Rect to_take, Rect to_give) {
    const auto add = [this](const Piece& piece, Rect rows) {
      if (const Rect part = piece.where.clipped(rows); !part.empty())
        coming_.add(piece.points.window(part.relative_to(piece.where)));
    };
    coming_.restart(shape_.slots * shape_.levels * shape_.wavefront_rows / Scheme::kVectorsAPrefetch);
    add(job_.tile, to_take);
    if (job_.residence.at_start) add(spill_of(job_.tile, job_.residence.spill, shape_.slots), to_take);
    for (const Piece& piece : job_.halo) add(piece, to_take);
    add(job_.tile, to_give);
    for (const Piece& piece : job_.edges) add(piece, to_give);
  }

  void take(Rect rows) {
    for (Index row = rows.top; row < rows.bottom; ++row) {
      const bool is_resident =
          job_.residence.at_start && row >= job_.tile.where.top && row < job_.tile.where.bottom;
      is_resident ? take_resident(job_, window_, row) : take_row(job_, window_, row, zeros_);
      start_overhang(row);
    }
  }

  void give(Rect rows) {
    for (Index row = rows.top; row < rows.bottom; ++row) {
      job_.residence.at_end ? give_resident(job_, window_, row)
                            : give_row(job_, window_, row, zeros_ + shape_.slots);
      give_edges(job_, window_, row);
    }
  }

  // No level may write the outermost rows, and none writes the couplings, so their whole overhang is filled
  // here.
  void start_overhang(Index row) {
    const Extent overhang{shape_.reach - shape_.slots, 1};
    const bool outermost = row == 0 || row == job_.padded.height - 1;
    for (const Index level : {Index{0}, -kStages})
      window_.template lap<1>(window_.at(level, row, 0), outermost ? overhang : Extent{extension(0), 1});
    if (Layout::kMasked) window_.template lap<1>(window_.coupling(row, 0), overhang);
    for (Index slot = 0; kStages == 2 && outermost && slot < shape_.reach; ++slot)
      store(splat(0), window_.at(1, row, slot));
  }

  // The part of `level` that the current wavefront block computes. It leaves out halo rows that are too far
  // away to affect the tile in the remaining steps.
  Rect area(Index level, Index first_slot, Index end_slot) const {
    const Index margin = shape_.levels - level;
    return {first_slot, std::max({front_ - level, job_.tile.where.top - margin, rows_made_.top}), end_slot,
            std::min({front_ + shape_.wavefront_rows - level, job_.tile.where.bottom + margin,
                      rows_made_.bottom})};
  }

  HWY_NOINLINE void run_pass(Index done, Index levels) {
    const Index slots = shape_.slots;
    const Index first_cut = 2 * levels + extension(0);
    const Index column_blocks =
        levels == kStages || slots <= shape_.block_slots
            ? 1
            : 1 + std::max<Index>(1, (slots - levels + shape_.block_slots / 2) / shape_.block_slots);
    for (Index column_block = 0; column_block < column_blocks; ++column_block) {
      const Index cut = first_cut + column_block * shape_.block_slots;
      const bool starts_row = column_block == 0;
      const auto area_of = [&](Index level) {
        return area(done + level, starts_row ? level : cut - shape_.block_slots - level,
                    column_block == column_blocks - 1 ? slots + level : std::min(slots + level, cut - level));
      };
      for (Index level = 1; level <= levels; ++level) {
        const Rect lead = area_of(level);
        if constexpr (Scheme::kFusesLevels) {
          if (const Rect trail = area_of(level + 1);
              level < levels && (level - 1) % kStages == 0 && lead.width() >= 2 &&
              lead.height() == kWavefrontBlockRows && trail.top + 1 == lead.top &&
              trail.bottom + 1 == lead.bottom) {
            make_two_levels(done + level++, lead, trail, starts_row);
            continue;
          }
        }
        scheme_.make_level(done + level, lead, starts_row);
        finish_level(done + level, lead, starts_row);
      }
    }
    const Rect rows = area(done + levels, 0, 0);
    for (const Index level : {levels, levels - kStages})
      window_.template lap<-1>(window_.at(done + level, rows.top, slots), {level, rows.height()});
  }

  // Computes `level` in `lead` and the next level in `trail`, in one loop. `trail` is `lead` moved one row up
  // and one slot back, except at the two ends of a row.
  HWY_NOINLINE void make_two_levels(Index level, Rect lead, Rect trail, bool starts_row) {
    const Index left = std::max(lead.left, trail.left + 1);
    const Index right = scheme_.end_of_fusing({left, lead.top, lead.right, lead.bottom});
    scheme_.make_level(level, {lead.left, lead.top, left, lead.bottom}, starts_row);
    if (starts_row) extend(level, lead);
    if (right > left) scheme_.make_two_levels(level, {left, lead.top, right, lead.bottom});
    scheme_.make_level(level, {right, lead.top, lead.right, lead.bottom}, false);
    scheme_.make_level(level + 1, {right - 1, trail.top, trail.right, trail.bottom}, false);
    finish_level(level, lead, false);
    finish_level(level + 1, trail, starts_row);
  }

  void extend(Index level, Rect made) {
    window_.template lap<1>(window_.at(level, made.top, made.left), {extension(level), made.height()});
  }

  void finish_level(Index level, Rect made, bool starts_row) {
    if (starts_row) extend(level, made);
    if (!job_.taps.empty() && level % kStages == 0) record(level, made);
  }

  HWY_NOINLINE void record(Index level, Rect made) const {
    auto tap = std::partition_point(job_.taps.begin(), job_.taps.end(),
                                    [&](const Tap& each) { return each.row < made.top; });
    for (; tap != job_.taps.end() && tap->row < made.bottom; ++tap) {
      const auto [slot, lane] = window_.place_of(tap->column, made.left);
      if (made.contains(tap->row, slot))
        tap->samples[(level / kStages - 1) * tap->stride] = window_.at(level, tap->row, slot)[lane];
    }
  }

  const TileJob& job_;
  const Shape shape_;
  const Layout window_;
  Prefetcher coming_;
  const Scheme scheme_;
  const Rect rows_made_;
  Point* const zeros_;  // a row of zeros for `take_row`, then a scratch row for `give_row`
  Index front_ = 0;     // the wavefront block's level s starts at row `front_` - s
};

template <bool Masked>
void advance(const TileJob& job) {
  if (job.weights.stages() == 2) return Trip<TwoStages<Masked>>(job).run();
  return job.weights.memory != 1 ? Trip<OneStage<Masked, true>>(job).run()
                                 : Trip<OneStage<Masked, false>>(job).run();
}

}  // namespace

// A small tile is held whole, and may need more room than a larger one. The lower limit
// covers that case, so the result is enough for every smaller tile too. The overhang is longest with a large
// L1 cache.
Index workspace_bytes(Extent padded, Index steps, bool masked, int stages) {
  return std::max(Shape(padded, steps, masked, stages, INT64_MAX).bytes(),
                  (1 + stages) * most_unskewed_bytes(stages));
}

void make_plain(Extent padded, const Piece& tile, Point* spill) {
  make_rows_plain(tile, spill, divide_up(padded.width, kLanes));
}

void advance_tile(const TileJob& job) { job.masked ? advance<true>(job) : advance<false>(job); }

}  // namespace scree::wave::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree::wave {

HWY_EXPORT(workspace_bytes);
Index workspace_bytes(Extent padded, Index steps, bool masked, int stages) noexcept {
  return HWY_DYNAMIC_DISPATCH(workspace_bytes)(padded, steps, masked, stages);
}

Index spill_points(Extent padded, Index halo_columns) noexcept {
  constexpr Index kMostLanes = 8;
  return padded.width < 4 * kMostLanes ? 0 : (halo_columns + 2 * kMostLanes) * padded.height;
}

HWY_EXPORT(make_plain);
void make_plain(Extent padded, const Piece& tile, Point* spill) {
  HWY_DYNAMIC_DISPATCH(make_plain)(padded, tile, spill);
}

HWY_EXPORT(advance_tile);
void advance_tile(const TileJob& job) noexcept {
  const FlushToZero flush;
  HWY_DYNAMIC_DISPATCH(advance_tile)(job);
}

}  // namespace scree::wave
#endif
