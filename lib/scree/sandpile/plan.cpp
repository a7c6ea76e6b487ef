#include "scree/sandpile/plan.hpp"

#include <bit>
#include <cmath>

#include "scree/geometry/error.hpp"
#include "scree/geometry/tiling.hpp"

namespace scree::sandpile {
namespace {

// Below this side a task is too short to pay for itself.
constexpr Index kSmallestTile = 128;
constexpr Index kDeepest = Index{1} << 24;

Index root(double value) { return std::llround(std::sqrt(value)); }

Index nearest_count(Index length, Index piece) { return std::max<Index>(1, (length + piece / 2) / piece); }

// Some ten rows of bit planes, for the wavefront, fit the first-level cache; the whole tile the second.
Extent cache_sized_tile(const runtime::Machine& machine) {
  const Index width = std::clamp<Index>(machine.l1_bytes / 32, 512, 2048);
  return {width, std::clamp<Index>(2 * machine.l2_bytes / width, 512, 2048)};
}

// Scattered piles that will not meet want tiles about as wide as a pile will grow, so that most sleep.
std::optional<Index> sparse_tile_side(Extent cells, const Census& census) {
  const auto grains = static_cast<double>(census.grains);
  if (census.unstable_cells == 0 || 2 * grains > static_cast<double>(cells.cells())) return std::nullopt;
  return std::max(kSmallestTile, round_up(root(grains / static_cast<double>(census.unstable_cells)), 64));
}

// Bounds how far sand spreads, if the start is small piles that will seldom meet.
std::optional<Index> radius_of_lone_piles(Extent cells, const Census& census) {
  const Index radius = root(static_cast<double>(census.tallest) / 6) + 8;
  const bool lone = census.unstable_cells * 16 * radius * radius < cells.cells();
  return lone && radius <= kSmallestTile / 2 && sparse_tile_side(cells, census) ? std::optional(radius)
                                                                                : std::nullopt;
}

Extent default_tile(Extent cells, const Census& census, const runtime::Machine& machine, Index workers) {
  Extent ideal = cache_sized_tile(machine);
  if (const auto side = sparse_tile_side(cells, census)) {
    ideal = {std::min(*side, ideal.width), std::min(*side, ideal.height)};
  }
  Extent counts{nearest_count(cells.width, ideal.width), nearest_count(cells.height, ideal.height)};

  // A few tiles must share out evenly. Long rows suit the kernels, so rows are cut first.
  const auto tile = [&] {
    return Extent{round_up(divide_up(cells.width, counts.width), 64), divide_up(cells.height, counts.height)};
  };
  while (counts.cells() % workers != 0 && counts.cells() < 4 * workers &&
         tile().cells() > 6 * kSmallestTile * kSmallestTile) {
    ++(2 * tile().height >= tile().width ? counts.height : counts.width);
  }
  return tile();
}

void check_at_least(const std::optional<Index>& value, Index least, const std::string& what) {
  if (value && *value < least) throw InputError(what + " must be at least " + std::to_string(least) + ".");
}

}  // namespace

Plan choose_plan(const Settings& settings, Extent cells, Index cell_bytes, const Census& census,
                 const runtime::Machine& machine, Index workers) {
  check_at_least(settings.tile_width, 1, "A tile's width");
  check_at_least(settings.tile_height, 1, "A tile's height");
  check_at_least(settings.depth, 1, "The depth");
  check_at_least(settings.iteration_limit, 0, "The number of iterations");

  const Extent chosen = default_tile(cells, census, machine, workers);
  const Tiling tiling(
      cells, {settings.tile_width.value_or(chosen.width), settings.tile_height.value_or(chosen.height)});
  Plan plan{{.tile = tiling.tile(), .step_limit = settings.iteration_limit, .lazy = settings.lazy},
            settings.order,
            settings.kernel};

  if (tiling.size() == 1) {
    // Nothing is exchanged; tasks are cut only so that progress can be seen.
    const Index updates = Index{1} << (settings.kernel == Kernel::bits ? 32 : 28);
    plan.depth = std::min(settings.depth.value_or(divide_up(updates, cells.cells())), kDeepest);
    return plan;
  }

  // Edges on 8-byte cells must stay well inside 12 bytes a cell.
  const Index side = tiling.deepest_halo();
  const Index usual_halo =
      std::min<Index>(std::bit_floor<std::uint64_t>(root(6.0 * static_cast<double>(side))),
                      divide_up(side, cell_bytes == 8 ? 24 : 4));
  const Index reach = reach_of_sweep(settings.order);
  if (side < reach) plan.kernel = Kernel::autovectorised;
  if (needs_overflow_zone(plan.kernel, settings.order)) {
    plan.overflow_zones = true;
    // Sand waits a round in the zone, which slows the run unless rounds are short.
    plan.depth = std::min(settings.depth.value_or(divide_up(side, 16)), kDeepest);
    // A cell that topples n times pushes sand about the root of n deep into empty ground.
    plan.halo = std::min(root(static_cast<double>(plan.depth)) + 1, usual_halo);
  } else if (const auto radius = radius_of_lone_piles(cells, census);
             radius && settings.order == Order::asynchronous && !settings.iteration_limit && settings.lazy &&
             !settings.depth && side >= 2 * *radius) {
    // A zone that holds a whole pile lets one task finish it.
    plan.overflow_zones = true;
    plan.depth = *radius * *radius;
    plan.halo = *radius;
  } else {
    // Redundant work grows with halo / side, and the cost of a task's set-up with 1 / depth.
    plan.depth = std::min(settings.depth.value_or(divide_up(usual_halo, reach)), side / reach);
    plan.halo = reach * plan.depth;
  }
  return plan;
}

}  // namespace scree::sandpile
