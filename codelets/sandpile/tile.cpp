#include "codelets/sandpile/tile.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "codelets/sandpile/bit_targets.hpp"

namespace scree::sandpile {
namespace {

// After this many sweeps on wide cells, check whether the heights now fit a narrower and faster form.
constexpr Index kSweepsWhileTall = 64;

// The workspace holds the spill counts, then the cells at another size, then the kernel's own room.
Index spill_bytes(Extent extent) {
  return round_up(2 * (extent.width + extent.height) * Index{sizeof(std::uint64_t)}, kWidestVectorBytes);
}

class TileRun {
 public:
  TileRun(RawView cells, const TileJob& job, std::byte* workspace, Surplus& surplus)
      : cells_(cells),
        job_(job),
        spill_counts_(reinterpret_cast<std::uint64_t*>(workspace)),
        workspace_(workspace + spill_bytes(cells.extent())),
        surplus_(surplus) {}

  // Repeatedly finds the unstable cells and sweeps only the active region: those cells plus a margin. Each
  // batch of sweeps is short enough that no sand can cross the margin. Returns the last sweep that toppled.
  Index in_windows() {
    const Index reach = reach_of_sweep(job_.order);
    Index last_toppling = 0;
    Rect active_region = cells_.bounds();
    for (Index done = 0; done < job_.sweeps;) {
      const Index left = job_.sweeps - done;
      // Ghosts farther out can no longer reach the owned cells.
      const Rect relevant =
          job_.overflow_depth > 0 ? cells_.bounds() : job_.owned.grown(left * reach).clipped(cells_.bounds());
      active_region = active_region.clipped(relevant);
      const Rect unstable = find_unstable(cells_.window(active_region)).placed_in(active_region);
      if (unstable.empty() && job_.lazy) break;

      // The margin grows with the unstable area, so that the region has to be found again less often.
      const Index room = job_.overflow_depth > 0 && !unstable.empty() ? room_round(unstable) : left * reach;
      const Index margin =
          std::min({std::max<Index>(16, (unstable.width() + unstable.height()) / 8), left * reach, room});
      if (margin < reach) break;  // the overflow zone is full
      active_region = job_.lazy ? unstable.grown(margin).clipped(relevant) : relevant;

      const Index count = std::min(left, (active_region == relevant ? room : margin) / reach);
      SweepJob sweeps = job_.in_window(active_region, count, workspace_);
      const std::uint64_t tallest = unstable.empty() ? 0 : find_tallest(cells_.window(unstable));
      const Index toppled = sweep_narrowest(active_region, tallest, sweeps);
      if (toppled > 0) last_toppling = done + toppled;
      done += sweeps.sweeps;
    }
    return last_toppling;
  }

  // Sweeps with an asynchronous row-by-row kernel. The outermost cells of the overflow zone don't topple;
  // they collect the grains that spill from the cells inside.
  Index row_by_row() {
    const Rect window = cells_.bounds().grown(-1).joined(job_.owned);
    const Census census = take_census(cells_.window(window));
    if (census.unstable_cells == 0 && job_.lazy) return 0;

    SweepJob sweeps = job_.in_window(window, job_.sweeps, workspace_);
    const std::array<std::pair<Spill*, Rect>, 4> sides{
        {{&sweeps.spills.north, {window.left, window.top - 1, window.right, window.top}},
         {&sweeps.spills.south, {window.left, window.bottom, window.right, window.bottom + 1}},
         {&sweeps.spills.west, {window.left - 1, window.top, window.left, window.bottom}},
         {&sweeps.spills.east, {window.right, window.top, window.right + 1, window.bottom}}}};
    const auto collects = [&](Rect ring) { return !ring.clipped(cells_.bounds()).empty(); };
    std::uint64_t* counts = spill_counts_;
    for (const auto& [spill, ring] : sides) {
      if (!collects(ring)) continue;
      *spill = {counts, 4 * std::min(census.tallest, UINT64_MAX / 4)};
      counts = std::fill_n(counts, ring.extent().cells(), 0);
    }

    const Index toppled = sweep_in(bytes_to_hold(census.grains), window, sweeps);
    for (const auto& [spill, ring] : sides) {
      if (collects(ring)) add_heights(View(spill->counts, ring.extent()), cells_, ring, surplus_);
    }
    job_.sinks.clear(cells_);
    return toppled;
  }

 private:
  // The distance from `unstable` to the nearest outer edge of the overflow zone. Sides where the grid ends
  // don't count, since sand may fall off there.
  Index room_round(Rect unstable) const {
    const Rect all = cells_.bounds();
    const Rect owned = job_.owned;
    const auto room = [&](Index zone, Index distance) {
      return zone == job_.overflow_depth ? distance : INT64_MAX;
    };
    return std::min({room(owned.left, unstable.left), room(owned.top, unstable.top),
                     room(all.right - owned.right, all.right - unstable.right),
                     room(all.bottom - owned.bottom, all.bottom - unstable.bottom)});
  }

  // Sweeps `window` in the narrowest form that holds its heights. It may run fewer sweeps than asked, and
  // then lowers `sweeps.sweeps`. Returns the last sweep that toppled.
  Index sweep_narrowest(Rect window, std::uint64_t tallest, SweepJob& sweeps) {
    const Index cell_bytes = bytes_to_hold(tallest_reachable(job_.order, tallest));
    if (job_.kernel == Kernel::bits && tallest <= kTallestInBits) {
      const BitPlanes planes{workspace_, window.extent(), job_.order, sweeps.first_colour,
                             !sweeps.sinks.none()};
      std::fill_n(planes.memory, used_plane_bytes(planes.extent, planes.with_sinks), std::byte{});
      mark_sinks(planes, sweeps.sinks);
      if (slice(planes, Rect::of(planes.extent), cells_.window(window))) {
        const Index toppled = sweep_bits(planes, sweeps).last_toppling;
        unslice(planes, Rect::of(planes.extent), cells_.window(window));
        return toppled;
      }
    }
    if (job_.kernel == Kernel::bits || cell_bytes > 1)
      sweeps.sweeps = std::min(sweeps.sweeps, kSweepsWhileTall);
    return sweep_in(cell_bytes, window, sweeps);
  }

  Index sweep_in(Index cell_bytes, Rect window, SweepJob sweeps) {
    const auto sweep = job_.kernel == Kernel::plain            ? sweep_plain
                       : job_.kernel == Kernel::autovectorised ? sweep_autovectorised
                                                               : sweep_lanes;
    if (cell_bytes == cells_.cell_bytes()) return sweep(cells_.window(window), sweeps).last_toppling;

    const RawView converted(workspace_, window.extent(), window.width(), cell_bytes);
    sweeps.workspace += round_up(window.extent().cells() * cell_bytes, kWidestVectorBytes);
    convert_heights(cells_.window(window), converted);
    const Index toppled = sweep(converted, sweeps).last_toppling;
    store_heights(converted, cells_, window, surplus_);
    return toppled;
  }

  const RawView cells_;
  const TileJob& job_;
  std::uint64_t* const spill_counts_;
  std::byte* const workspace_;
  Surplus& surplus_;
};

}  // namespace

Index tile_workspace_bytes(Kernel kernel, Order order, Extent padded, Index cell_bytes,
                           bool with_sinks) noexcept {
  Index widest = order == Order::synchronous ? cell_bytes : std::min<Index>(2 * cell_bytes, 8);
  if (needs_overflow_zone(kernel, order)) widest = 8;
  const Index for_cells = round_up(padded.cells() * widest, kWidestVectorBytes) +
                          sweep_workspace_bytes(padded, widest, with_sinks);
  return spill_bytes(padded) + std::max(for_cells, kernel == Kernel::bits ? bit_planes_bytes(padded) : 0);
}

SweepResult topple_tile(RawView cells, const TileJob& job, std::byte* workspace, Surplus& surplus) noexcept {
  job.sinks.clear(cells);
  TileRun run(cells, job, workspace, surplus);
  const Index last_toppling =
      needs_overflow_zone(job.kernel, job.order) ? run.row_by_row() : run.in_windows();
  return {last_toppling, !find_unstable(cells.window(job.owned)).empty()};
}

}  // namespace scree::sandpile
