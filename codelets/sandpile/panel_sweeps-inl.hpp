// Sweeps panels in rounds. In a round each panel takes several passes on its own, and then the ghosts are
// refreshed.
#if defined(SCREE_SANDPILE_PANEL_SWEEPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_SANDPILE_PANEL_SWEEPS_INL
#undef SCREE_SANDPILE_PANEL_SWEEPS_INL
#else
#define SCREE_SANDPILE_PANEL_SWEEPS_INL
#endif

#include <bit>
#include <utility>

#include "codelets/sandpile/pipeline-inl.hpp"

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
HWY_BEFORE_NAMESPACE();
namespace scree::sandpile::HWY_NAMESPACE {

// As measured: what 32 vector registers hold.
constexpr Index most_sweeps_in_pass(Adder adder) { return adder == Adder::fewest ? 3 : 2; }

template <Order kOrder, bool kSinks, bool kRelays, Adder kAdder>
class PanelSweeps {
  static constexpr Index kSweepsInPass = most_sweeps_in_pass(kAdder);
  static constexpr Index kReach = 2 / falling_colours(kOrder);  // of a sweep, and so its steps
  template <Index kSweeps>
  using PipelineOf = Pipeline<kOrder, kSweeps * kReach, kSinks, kRelays, kAdder>;

 public:
  PanelSweeps(const Panels& panels, const SweepJob& job) : panels_(panels), job_(job) {}

  SweepResult run() {
    const auto [width, height] = panels_.planes.extent;
    const Rect relays{width - (job_.relays.last_column ? 1 : 0), height - (job_.relays.last_row ? 1 : 0),
                      width, height};
    for (Index panel = 0; panel < panels_.panels; ++panel) {
      panels_.describe(panel, {0, 0, width, height}, true, panels_.live(panel));
      if constexpr (kRelays) panels_.describe(panel, relays, true, panels_.relays(panel));
      panels_.describe(panel, job_.watched, false, panels_.watched(panel));
    }
    bool moves = true;
    for (Index done = 0; done < job_.sweeps && moves;) {
      const Index sweeps = std::min(job_.sweeps - done, panels_.steps_in_round / kReach);
      panels_.refresh_ghosts(0, live_of(kOrder, 0));
      moves = false;
      // Once one panel is known to topple, the others need not watch, so the last that did goes first.
      for (Index i = 0, first = busy_panel_; i < panels_.panels; ++i)
        moves |= take_round((first + i) % panels_.panels, done, sweeps);
      done += sweeps;
    }
    return {last_toppling_, any_watched_unstable()};
  }

 private:
  struct Span {
    Index top, bottom;
  };

  // The rows that must be right after `done` sweeps, if `in_round` more follow before the ghosts are new.
  Span rows_needed(Index done, Index in_round) const {
    if (panels_.strips > 1) return {-in_round * kReach, panels_.rows + in_round * kReach};
    if (!job_.needs_only_watched) return {0, panels_.rows};
    const Index reach = (job_.sweeps - done) * kReach;
    return {std::max<Index>(job_.watched.top - reach, 0),
            std::min(job_.watched.bottom + reach, panels_.rows)};
  }

  bool is_unstable(Index panel, Index row, const CellSet& cells) const {
    BitVector falling = hn::Zero(BitTag());
    for (Index colour = 0; colour < falling_colours(kOrder); ++colour) {
      falling = hn::OrAnd(falling, load_bits(panels_.row(panel, row) + fours_of(colour)),
                          load_bits(cells.columns + panels_.parity(row, colour) * kLanes));
    }
    return any_bit(hn::And(falling, in_every_lane(cells.rows[row])));
  }

  bool any_watched_unstable() const {
    for (Index panel = 0; panel < panels_.panels; ++panel) {
      for (Index row = 0; row < panels_.rows; ++row) {
        if (is_unstable(panel, row, panels_.watched(panel))) return true;
      }
    }
    return false;
  }

  // Returns false if the panel is at rest.
  bool take_round(Index panel, Index done, Index sweeps) {
    const CellSet live = panels_.live(panel);
    Span unstable = rows_needed(done, sweeps);
    if (job_.lazy) {
      while (unstable.top < unstable.bottom && !is_unstable(panel, unstable.top, live)) ++unstable.top;
      if (unstable.top == unstable.bottom) return false;
      while (!is_unstable(panel, unstable.bottom - 1, live)) --unstable.bottom;
    }
    const bool is_full =
        std::all_of(live.columns, live.columns + 2 * kLanes, [](ChunkBits bits) { return ~bits == 0; });
    for (Index taken = 0; taken < sweeps;) {
      const Index count = divide_up(sweeps - taken, divide_up(sweeps - taken, kSweepsInPass));
      const Index before = done + taken;
      const Span input = rows_needed(before, sweeps - taken);
      taken += count;
      const Index reach = taken * kReach;
      const Pass pass{
          .first_row = panels_.row(panel, 0),
          .top = std::max(input.top, unstable.top - reach),
          .bottom = std::min(rows_needed(done + taken, sweeps - taken).bottom, unstable.bottom + reach),
          .first_colour = job_.first_colour,
          .live = live,
          .watched = panels_.watched(panel),
          .relays = panels_.relays(panel),
          .whole_rows = panels_.last_rows - (job_.relays.last_row ? 1 : 0),
          .is_full = is_full,
          .watches = last_toppling_ < before + count,
          .top_row = nullptr};
      const Index toppled = take_pass(panel, pass, count);
      if (toppled == 0 || before + toppled <= last_toppling_) continue;
      last_toppling_ = before + toppled;
      busy_panel_ = panel;
    }
    return true;
  }

  Index take_pass(Index panel, Pass pass, Index sweeps) const {
    const auto run = sweeps == 1   ? PipelineOf<1>::run
                     : sweeps == 2 ? PipelineOf<2>::run
                                   : PipelineOf<kSweepsInPass>::run;
    const ChunkBits first_strip = panels_.bits_of(panel, 0, panels_.strip_chunks);
    if (job_.spills.north.counts == nullptr || first_strip == 0 || pass.top > 0) return run(pass);

    HWY_ALIGN std::array<ChunkBits, kSweepsInPass * kReach * kChunkColumns> top_row{};
    pass.top_row = top_row.data();
    const Index toppled = run(pass);
    std::uint64_t* counts = job_.spills.north.counts + panels_.first_chunk(panel) * kChunkColumns;
    for (Index at = 0; at < std::ssize(top_row); at += kLanes) {
      if (!any_bit(hn::And(load_bits(&top_row[at]), in_every_lane(first_strip)))) continue;
      for (Index lane = 0; lane < kLanes; ++lane) {
        for (ChunkBits bits = top_row[at + lane] & first_strip; bits != 0; bits &= bits - 1)
          ++counts[std::countr_zero(bits) * kChunkColumns + 2 * lane + at / kLanes % 2];
      }
    }
    return toppled;
  }

  const Panels& panels_;
  const SweepJob& job_;
  Index last_toppling_ = 0;
  Index busy_panel_ = 0;
};

template <bool kSinks, Adder kAdder>
SweepResult sweep_with(const Panels& panels, const SweepJob& job) {
  if (job.order == Order::synchronous)
    return PanelSweeps<Order::synchronous, kSinks, false, kAdder>(panels, job).run();
  return job.relays.any() ? PanelSweeps<Order::asynchronous, kSinks, true, kAdder>(panels, job).run()
                          : PanelSweeps<Order::asynchronous, kSinks, false, kAdder>(panels, job).run();
}

inline SweepResult sweep_planes(const BitPlanes& planes, const SweepJob& job, Adder adder) {
  const Panels panels(planes);
  if (adder == Adder::mixed)
    return planes.with_sinks ? sweep_with<true, Adder::mixed>(panels, job)
                             : sweep_with<false, Adder::mixed>(panels, job);
  return planes.with_sinks ? sweep_with<true, Adder::fewest>(panels, job)
                           : sweep_with<false, Adder::fewest>(panels, job);
}

inline Adder usual_adder() { return __builtin_cpu_is("amd") ? Adder::mixed : Adder::fewest; }

inline Index used_plane_bytes(Extent extent, bool with_sinks) {
  const auto bytes = [&](Order order) {
    return BitLayout::of({nullptr, extent, order, 0, with_sinks}, kLanes).bytes();
  };
  return std::max(bytes(Order::synchronous), bytes(Order::asynchronous));
}

inline bool uses_panels() { return true; }

}  // namespace scree::sandpile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
