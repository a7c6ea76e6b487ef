#include "scree/sandpile/plan.hpp"

#include <bit>
#include <cmath>

#include "codelets/sandpile/bits.hpp"
#include "scree/geometry/error.hpp"
#include "scree/geometry/tiling.hpp"
#include "scree/sandpile/variants.hpp"

namespace scree::sandpile {
namespace {

// Below this side a task is too short to pay for itself.
constexpr Index kSmallestTile = 128;
constexpr Index kDeepest = Index{1} << 24;
constexpr Index kDeepestBlind = 2048;  // for a task that cannot stop early
// Memory that is not worth saving at the cost of speed.
constexpr Index kSmallBytes = Index{32} << 20;

Index root(double value) { return std::llround(std::sqrt(value)); }

Index nearest_count(Index length, Index piece) { return std::max<Index>(1, (length + piece / 2) / piece); }

// The wavefront's rows of bit planes about fill the first-level cache. The planes may be a few times the
// second: they stream well, and a larger tile spends less on its halo.
Extent cache_sized_tile(const runtime::Machine& machine) {
  const Index width = std::clamp<Index>(machine.l1_bytes / 16, 1024, 3072);
  return {width, std::clamp<Index>(8 * machine.l2_bytes / width, 1024, 3072)};
}

// Bounds how far sand spreads, if the start is small piles that will seldom meet.
std::optional<Index> radius_of_lone_piles(Extent cells, const Census& census) {
  const Index radius = root(static_cast<double>(census.tallest) / 6) + 8;
  const bool lone = radius <= kSmallestTile / 2 &&
                    census.grains < static_cast<std::uint64_t>(cells.cells() / 4) &&
                    census.unstable_cells < cells.cells() / (8 * radius * radius);
  return lone ? std::optional(radius) : std::nullopt;
}

Index spacing_of_piles(Extent cells, const Census& census) {
  return root(static_cast<double>(cells.cells()) /
              static_cast<double>(std::max<Index>(1, census.unstable_cells)));
}

// An overflow zone that holds a whole pile lets one task finish it. That pays if a small tile has about one.
std::optional<Index> zone_for_whole_piles(const Settings& settings, Extent cells, const Census& census,
                                          const runtime::Session& session) {
  const bool may = settings.order == Order::asynchronous && settings.lazy && !settings.iteration_limit &&
                   !settings.depth && !session.has_accelerators();
  return may && 4 * spacing_of_piles(cells, census) >= 3 * kSmallestTile ? radius_of_lone_piles(cells, census)
                                                                         : std::nullopt;
}

// Round a few tall piles, smaller tiles confine the wide kernels, and let the rest sleep. The closer the
// piles, the less would sleep.
Index longest_useful_side(Extent cells, const Census& census) {
  if (cells.cells() <= 16 * kSmallestTile * kSmallestTile) return INT64_MAX;
  const Index for_crowding = 4 * kSmallestTile * kSmallestTile / spacing_of_piles(cells, census);
  if (radius_of_lone_piles(cells, census)) return std::max(kSmallestTile, for_crowding);
  const double moving = std::min(census.most_excess(), static_cast<double>(census.grains));
  if (census.tallest <= kTallestInBits || census.unstable_cells > cells.cells() / 1000 ||
      2 * moving > static_cast<double>(cells.cells()))
    return INT64_MAX;
  return std::max(2 * kSmallestTile + root(std::max(moving, 0.0)) / 8, for_crowding);
}

// Ranks can only share work that lies in several tiles, so a start that is busy in few places needs small
// ones.
Index longest_shareable_side(Extent cells, const Census& census, const runtime::Session& session) {
  constexpr double kTilesInShare = 6;
  const double moving = census.tallest > kTallestInBits
                            ? std::min(census.most_excess(), static_cast<double>(census.grains))
                            : 0;
  // Sand settles at about two grains a cell, and about a tenth of the busy cells are unstable at a time.
  const double busy = std::max(moving / 2, 10 * static_cast<double>(census.unstable_cells));
  const bool local = census.unstable_cells < cells.cells() / 40;
  if (!session.ranks().several() || !local) return INT64_MAX;
  const double area = std::min(busy, static_cast<double>(cells.cells()));
  return std::max(kSmallestTile, root(area / (kTilesInShare * static_cast<double>(session.shares()))));
}

// Each worker holds about five copies of a tile. On wide cells, that must not take a run past 12 bytes a
// cell.
Index longest_affordable_side(Extent cells, Index cell_bytes, Index workers) {
  if (cell_bytes == 1) return INT64_MAX;
  const double spare_bytes =
      std::max<double>(kSmallBytes, static_cast<double>(cells.cells()) * static_cast<double>(9 - cell_bytes));
  return std::max(2 * kSmallestTile, root(spare_bytes / static_cast<double>(8 * cell_bytes * workers)));
}

Extent default_tile(Extent cells, Index cell_bytes, Kernel kernel, Index longest_side, const Census& census,
                    const runtime::Session& session) {
  const Index workers = session.shares();
  const Extent cached = cache_sized_tile(session.machine());
  const Index side = std::min({longest_side, longest_affordable_side(cells, cell_bytes, workers),
                               longest_shareable_side(cells, census, session)});
  const Extent ideal{std::min(side, cached.width), std::min(side, cached.height)};
  Extent counts{nearest_count(cells.width, ideal.width), nearest_count(cells.height, ideal.height)};

  // Where each rank's band is whole rows of tiles, no tile need travel. That matters little if all fits in
  // the cache.
  const Index ranks = session.ranks().count();
  const bool in_bands =
      counts.cells() > 1 && cells.height / ranks >= kSmallestTile && counts.height < 8 * ranks;
  const Index unit = in_bands ? ranks : 1;
  counts.height = round_up(counts.height, unit);

  // Halves of less would spend their gain on halos. Ranks were asked for, so they get work even then.
  const Index too_small_to_cut = (ranks > 1                ? 2
                                  : kernel == Kernel::bits ? 20
                                                           : 6) *
                                 kSmallestTile * kSmallestTile;
  // A few tiles must share out evenly. The kernels do best on rows about half the ideal width.
  const auto tile = [&] {
    return Extent{round_up(divide_up(cells.width, counts.width), 64), divide_up(cells.height, counts.height)};
  };
  while (counts.cells() % workers != 0 && counts.cells() < 4 * workers && tile().cells() > too_small_to_cut) {
    const bool wide = 4 * tile().width > 3 * cached.width || tile().width > 2 * tile().height;
    wide ? ++counts.width : counts.height += unit;
  }
  return tile();
}

// A GPU needs hundreds of blocks at once, and has no cache to fit.
Extent accelerator_tile(Extent cells, Index cell_bytes, Index devices) {
  const Index side = cell_bytes == 1 ? 8192 : 4096;
  return {divide_up(cells.width, divide_up(cells.width, side)),
          divide_up(cells.height, round_up(divide_up(cells.height, side), devices))};
}

void check_at_least(const std::optional<Index>& value, Index least, const std::string& what) {
  if (value && *value < least) throw InputError(what + " must be at least " + std::to_string(least) + ".");
}

}  // namespace

Plan choose_plan(const Settings& settings, Extent cells, Index cell_bytes, const Census& census,
                 const runtime::Session& session) {
  check_at_least(settings.tile_width, 1, "A tile's width");
  check_at_least(settings.tile_height, 1, "A tile's height");
  check_at_least(settings.depth, 1, "The depth");
  check_at_least(settings.iteration_limit, 0, "The number of iterations");
  if (settings.variant != "starpu") return plan_of_variant(settings, cells);

  const bool accelerated = session.has_accelerators();
  const bool no_cpu = session.cpu_workers() == 0;
  const auto zone = zone_for_whole_piles(settings, cells, census, session);
  const Index longest_side = zone ? kSmallestTile : longest_useful_side(cells, census);
  const Extent chosen = no_cpu
                            ? accelerator_tile(cells, cell_bytes, session.shares())
                            : default_tile(cells, cell_bytes, settings.kernel, longest_side, census, session);
  // The chessboard's ghosts, which a device needs, are two deep.
  const Index thinnest = accelerated ? reach_of_sweep(settings.order) : 1;
  const Tiling tiling(cells, {std::max(thinnest, settings.tile_width.value_or(chosen.width)),
                              std::max(thinnest, settings.tile_height.value_or(chosen.height))});
  Plan plan{{.tile = tiling.tile(), .step_limit = settings.iteration_limit, .lazy = settings.lazy},
            settings.order,
            settings.kernel};
  // Devices can't go row by row, nor fill an overflow zone.
  if (accelerated && needs_overflow_zone(plan.kernel, settings.order)) plan.kernel = Kernel::bits;

  if (tiling.size() == 1) {
    // Nothing is exchanged; tasks are cut only so that progress can be seen.
    const Index updates = Index{1} << (no_cpu ? 37 : settings.kernel == Kernel::bits ? 34 : 28);
    // A task that is not lazy runs on after the tile has come to rest. So do a device's launches.
    const Index usual =
        std::min(divide_up(updates, cells.cells()), accelerated || !settings.lazy ? kDeepestBlind : kDeepest);
    plan.depth = std::min(settings.depth.value_or(usual), accelerated ? 16 * kDeepestBlind : kDeepest);
    return plan;
  }

  // Halos of 64 columns are whole vectors. The edges are kept within 2 bytes a cell, or 1 beside the widest.
  const Index side = tiling.deepest_halo();
  const Index reach = reach_of_sweep(settings.order);
  const auto sweeps =
      static_cast<Index>(std::bit_floor<std::uint64_t>(root(6.0 * static_cast<double>(side))));
  const Index edge_bytes = cells.cells() * cell_bytes <= kSmallBytes ? 1 : cell_bytes;
  // A device converts its tile once a task, which takes as long as a hundred steps or more.
  const Index usual_halo =
      std::min(std::max(no_cpu ? divide_up(side, 16) : 0, std::min<Index>(64, reach * sweeps)),
               divide_up(side, edge_bytes == 8 ? 64 : 4 * edge_bytes));
  if (side < reach) plan.kernel = Kernel::autovectorised;
  if (needs_overflow_zone(plan.kernel, settings.order)) {
    plan.overflow_zones = true;
    // Sand waits a round in the zone, which slows the run unless rounds are short.
    plan.depth = std::min(settings.depth.value_or(divide_up(side, 16)), kDeepest);
    // A cell that topples n times pushes sand about the root of n deep into empty ground.
    plan.halo = std::min(root(static_cast<double>(plan.depth)) + 1, usual_halo);
  } else if (zone && side >= 2 * *zone) {
    plan.overflow_zones = true;
    plan.depth = *zone * *zone;
    plan.halo = *zone;
  } else {
    // Redundant work grows with halo / side, and the cost of a task's set-up with 1 / depth.
    plan.depth = std::min(settings.depth.value_or(divide_up(usual_halo, reach)), side / reach);
    plan.halo = reach * plan.depth;
  }
  return plan;
}

}  // namespace scree::sandpile
