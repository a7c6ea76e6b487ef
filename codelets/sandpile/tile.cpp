#include "codelets/sandpile/tile.hpp"

#include <algorithm>

namespace scree::sandpile {
namespace {

// The bit-sliced kernel holds back what is above 7. Up to here that is faster than sweeping in lanes.
constexpr std::uint64_t kTallestForAsynchronousBits = 31;
// How long a wide form runs before we look whether a narrower one would do.
constexpr Index kSweepsWhileTall = 64;

using SweepFunction = SweepResult (*)(RawView, const SweepJob&) noexcept;

struct Form {
  SweepFunction sweep;
  Index cell_bytes;
  Index most_sweeps;
};

bool goes_row_by_row(Kernel kernel) { return kernel == Kernel::plain || kernel == Kernel::autovectorised; }

Form choose_form(const TileJob& job, RawView cells, std::uint64_t tallest) {
  const bool synchronous = job.order == Order::synchronous;
  if (goes_row_by_row(job.kernel)) {
    return {job.kernel == Kernel::plain ? sweep_plain : sweep_autovectorised,
            bytes_to_hold(synchronous ? tallest : take_census(cells).grains), job.sweeps};
  }
  if (tallest <= kTallestInBits) return {job.kernel == Kernel::bits ? sweep_bits : sweep_lanes, 1, job.sweeps};
  if (job.kernel == Kernel::bits && !synchronous && tallest <= kTallestForAsynchronousBits) {
    return {sweep_bits, 1, 8 * kSweepsWhileTall};
  }
  return {sweep_lanes, bytes_to_hold(synchronous ? tallest : 2 * tallest + 3), kSweepsWhileTall};
}

Index widest_form_bytes(Kernel kernel, Order order, Index cell_bytes) {
  if (order == Order::synchronous) return cell_bytes;
  return goes_row_by_row(kernel) ? 8 : std::min<Index>(2 * cell_bytes, 8);
}

// The workspace holds the spill counts, then the cells in their form, then the kernel's own room.
Index spill_bytes(Extent extent) {
  return round_up(2 * (extent.width + extent.height) * Index{sizeof(std::uint64_t)}, kWidestVectorBytes);
}

// How far round the unstable cells to sweep. Growing with them keeps the changes of window few.
Index reach_round(Rect unstable) { return std::max<Index>(24, (unstable.width() + unstable.height()) / 8); }

class TileRun {
 public:
  TileRun(RawView cells, const TileJob& job, Surplus& surplus)
      : cells_(cells), job_(job), surplus_(surplus), windowed_(job.lazy && !goes_row_by_row(job.kernel)) {}

  Index synchronous() {
    Index last_toppling = 0;
    for (Index done = 0; done < job_.sweeps;) {
      const Index left = job_.sweeps - done;
      // Cells farther out can no longer reach the owned ones.
      const Rect relevant = job_.owned.grown(left).clipped(cells_.bounds());
      const Rect unstable = unstable_within(relevant);
      if (unstable.empty() && job_.lazy) break;

      const Index reach = reach_round(unstable);
      const Rect window = windowed_ ? unstable.grown(reach).clipped(relevant) : relevant;
      const Form form = choose_form(job_, cells_.window(window), tallest_within(unstable));
      // Sand moves one cell a sweep, so it stays inside the window for `reach` sweeps.
      const Index sweeps = std::min({left, form.most_sweeps, window == relevant ? left : reach});
      const Rect watched = job_.owned.clipped(window).relative_to(window);
      const SweepResult result = sweep(window, form, {.sweeps = sweeps, .watched = watched, .spills = {}});
      if (result.last_toppling > 0) last_toppling = done + result.last_toppling;
      done += sweeps;
    }
    return last_toppling;
  }

  Index asynchronous() {
    const Rect all = cells_.bounds();
    const Rect toppling = all.grown(-1).joined(job_.owned);
    Rect unstable = unstable_within(job_.owned);
    Index done = 0;
    for (bool idle_sweep = !job_.lazy; done < job_.sweeps && (!unstable.empty() || idle_sweep);
         idle_sweep = false) {
      const Rect window = windowed_ ? unstable.grown(reach_round(unstable)).clipped(toppling) : toppling;
      done += sweep_and_spill(window, tallest_within(unstable), job_.sweeps - done);
      unstable = unstable_within(window.grown(1).clipped(all));
      if (unstable.clipped(toppling) != unstable) break;  // the overflow zone is full
    }
    return done;
  }

  Rect unstable_within(Rect rect) const {
    const Rect unstable = find_unstable(cells_.window(rect));
    return unstable.empty() ? Rect{} : unstable.placed_in(rect);
  }

 private:
  std::uint64_t tallest_within(Rect unstable) const {
    return std::max(kTallestStable, find_tallest(cells_.window(unstable)));
  }

  SweepResult sweep(Rect window, const Form& form, SweepJob sweep_job) {
    sweep_job.order = job_.order;
    sweep_job.l1_bytes = job_.l1_bytes;
    sweep_job.workspace = job_.workspace + spill_bytes(cells_.extent());
    if (form.cell_bytes == cells_.cell_bytes()) return form.sweep(cells_.window(window), sweep_job);

    const RawView converted(sweep_job.workspace, window.extent(), window.width(), form.cell_bytes);
    sweep_job.workspace += round_up(window.extent().cells() * form.cell_bytes, kWidestVectorBytes);
    convert_heights(cells_.window(window), converted);
    const SweepResult result = form.sweep(converted, sweep_job);
    store_heights(converted, cells_, window, surplus_);
    return result;
  }

  // Sweeps a window, and adds what fell off it to the cells round it. Returns the sweeps that toppled.
  Index sweep_and_spill(Rect window, std::uint64_t tallest, Index sweeps) {
    const Form form = choose_form(job_, cells_.window(window), tallest);
    const std::array<Rect, 4> sides{Rect{window.left, window.top - 1, window.right, window.top},
                                    Rect{window.left, window.bottom, window.right, window.bottom + 1},
                                    Rect{window.left - 1, window.top, window.left, window.bottom},
                                    Rect{window.right, window.top, window.right + 1, window.bottom}};
    std::array<Spill, 4> spills;
    auto* counts = reinterpret_cast<std::uint64_t*>(job_.workspace);
    for (std::size_t side = 0; side < sides.size(); ++side) {
      if (sides[side].clipped(cells_.bounds()).empty()) continue;
      spills[side] = {counts, form.sweep == sweep_bits ? kTallestStable : tallest};
      counts = std::fill_n(counts, sides[side].extent().cells(), 0);
    }

    Spills wanted{spills[0], spills[1], spills[2], spills[3]};
    if (window.top == 0 && job_.top_row_topplings != nullptr) {
      wanted.north = {job_.top_row_topplings + window.left};
    }
    const SweepResult result = sweep(
        window, form,
        {.sweeps = std::min(sweeps, form.most_sweeps), .watched = Rect::of(window.extent()), .spills = wanted});

    for (std::size_t side = 0; side < sides.size(); ++side) {
      if (spills[side].counts == nullptr) continue;
      add_heights(View(spills[side].counts, sides[side].extent()), cells_, sides[side], surplus_);
    }
    return result.last_toppling;
  }

  const RawView cells_;
  const TileJob& job_;
  Surplus& surplus_;
  const bool windowed_;
};

}  // namespace

Index tile_workspace_bytes(Kernel kernel, Order order, Extent extent, Index cell_bytes) noexcept {
  const Index form_bytes = widest_form_bytes(kernel, order, cell_bytes);
  return spill_bytes(extent) + round_up(extent.cells() * form_bytes, kWidestVectorBytes) +
         sweep_workspace_bytes(extent, form_bytes);
}

TileResult topple_tile(RawView cells, const TileJob& job, Surplus& surplus) noexcept {
  TileRun run(cells, job, surplus);
  const Index last_toppling = job.order == Order::synchronous ? run.synchronous() : run.asynchronous();
  return {run.unstable_within(job.owned), last_toppling};
}

}  // namespace scree::sandpile
