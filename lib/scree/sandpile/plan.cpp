#include "scree/sandpile/plan.hpp"

#include <bit>
#include <cmath>

#include "codelets/sandpile/bits.hpp"
#include "scree/engine/planner.hpp"
#include "scree/engine/rounds.hpp"
#include "scree/engine/workload.hpp"
#include "scree/geometry/error.hpp"
#include "scree/geometry/tiling.hpp"
#include "scree/sandpile/heights.hpp"
#include "scree/sandpile/kernel.hpp"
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

// Otherwise the planner keeps them from the jobs that they would slow down.
bool must_suit_accelerators(const Settings& settings, const runtime::Session& session) {
  return session.has_accelerators() && (session.cpu_workers() == 0 || session.scheduler_was_chosen() ||
                                        settings.tile_width || settings.tile_height);
}

// An overflow zone that holds a whole pile lets one task finish it. That pays if a small tile has about one.
std::optional<Index> zone_for_whole_piles(const Settings& settings, Extent cells, const Census& census,
                                          const runtime::Session& session) {
  const bool may = settings.order == Order::asynchronous && settings.lazy && !settings.iteration_limit &&
                   !settings.depth && !must_suit_accelerators(settings, session);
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

// `longest_side` is the most that the start allows a tile.
engine::KernelProfile profile_of(Kernel kernel, Order order, Extent cells, Index cell_bytes,
                                 Index longest_side, const runtime::Session& session) {
  const bool bits = kernel == Kernel::bits;
  const Index reach = reach_of_sweep(order);
  const Extent cached = cache_sized_tile(session.machine());
  // The edges are kept within 2 bytes a cell, or 1 beside the widest cells.
  const Index edge_bytes = cells.cells() * cell_bytes <= kSmallBytes ? 1 : cell_bytes;
  return {.rate = bits ? 1e11 : 1e10,
          .row_cost = 128,
          .load_cost = bits ? 10.0 : 2.0,
          .edge_cost = bits ? 30.0 : 2.0,
          .reach = reach,
          .drops_rows = bits,
          .is_symmetric = true,
          .largest = {std::min(longest_side, cached.width), std::min(longest_side, cached.height)},
          .smallest = {kSmallestTile, kSmallestTile},
          .width_multiple = 64,
          .depth_multiple = 16 / reach,
          .halos_in_tile = edge_bytes == 8 ? 64 : 4 * edge_bytes,
          .widest_halo = 64,  // a whole vector of columns
          .task_seconds = 0.1,
          .usual_depth = 64,
          .deepest = kDeepest,
          .always_shared_cells = 2 * kSmallestTile * kSmallestTile,
          .cell_bytes = cell_bytes};
}

// A GPU needs hundreds of blocks at once, and converts its tile in every task.
engine::KernelProfile device_profile(const engine::KernelProfile& on_cpu, Index cell_bytes) {
  const Index side = cell_bytes == 1 ? 8192 : 4096;
  engine::KernelProfile profile = on_cpu.on_device({side, side}, 100);
  profile.widest_halo = side / 16;
  return profile;
}

// At the least. Sand that is unstable in few places is left to the cores, whose small tiles can sleep.
double busy_sweeps(const Settings& settings, Extent cells, const Census& census, bool is_local) {
  if (is_local) return 0;
  const auto side = static_cast<double>(std::min(cells.width, cells.height));
  const double excess = static_cast<double>(census.grains) / static_cast<double>(cells.cells()) - 3;
  return std::min(static_cast<double>(settings.iteration_limit.value_or(INT64_MAX)),
                  std::max(2 * side, excess * side * side / 16));
}

// Nothing is exchanged, so tasks are cut only so that progress can be seen.
Index depth_of_lone_tile(const Settings& settings, Extent cells, runtime::Placement placement) {
  const bool accelerated = placement != runtime::Placement::cpu;
  const Index updates = Index{1} << (placement == runtime::Placement::accelerators ? 37
                                     : settings.kernel == Kernel::bits             ? 34
                                                                                   : 28);
  // A task that is not lazy runs on after the tile has come to rest. So do a device's launches.
  const Index usual =
      std::min(divide_up(updates, cells.cells()), accelerated || !settings.lazy ? kDeepestBlind : kDeepest);
  return std::min(settings.depth.value_or(usual), accelerated ? 16 * kDeepestBlind : kDeepest);
}

void check_at_least(const std::optional<Index>& value, Index least, const std::string& what) {
  if (value && *value < least) throw InputError(what + " must be at least " + std::to_string(least) + ".");
}

}  // namespace

void check_settings(const Settings& settings, const Domain& domain) {
  check_at_least(settings.tile_width, 1, "A tile's width");
  check_at_least(settings.tile_height, 1, "A tile's height");
  check_at_least(settings.depth, 1, "The depth");
  check_at_least(settings.iteration_limit, 0, "The number of iterations");
  if (domain.is_open_square()) return;
  if (settings.variant != "starpu") {
    throw InputError("The variant " + settings.variant +
                     " is only for the square lattice with open sides; use starpu.");
  }
  if (settings.kernel != Kernel::bits && settings.kernel != Kernel::lanes) {
    throw InputError("The tile kernel " + name_of(settings.kernel) +
                     " is only for the square lattice with open sides; use bits or avx.");
  }
}

Plan choose_plan(const Settings& settings, Extent cells, Index cell_bytes, const Census& census,
                 const runtime::Session& session, const BoundaryKinds& boundaries, bool allows_diagonal,
                 Relays relays) {
  check_settings(settings);
  if (settings.variant != "starpu") return plan_of_variant(settings, cells);

  const bool accelerated = session.has_accelerators();
  const bool has_outer_halo =
      std::max({boundaries.left, boundaries.top, boundaries.right, boundaries.bottom}) != BoundaryKind::fixed;
  const Index zone =
      has_outer_halo || relays.any() ? 0 : zone_for_whole_piles(settings, cells, census, session).value_or(0);
  const Index useful_side = zone > 0 ? kSmallestTile : longest_useful_side(cells, census);
  const Index longest_side =
      std::min({useful_side, longest_affordable_side(cells, cell_bytes, session.shares()),
                longest_shareable_side(cells, census, session)});
  Plan plan{
      {.tile = {}, .step_limit = settings.iteration_limit, .lazy = settings.lazy, .boundaries = boundaries},
      settings.order,
      settings.kernel};
  plan.relays = relays;
  plan.rounds_at_once = engine::Rounds::kMostAtOnce;
  // Devices can't go row by row, nor fill an overflow zone.
  if (accelerated && needs_overflow_zone(plan.kernel, settings.order)) plan.kernel = Kernel::bits;

  engine::KernelProfile profile =
      profile_of(plan.kernel, settings.order, cells, cell_bytes, longest_side, session);
  if (settings.lazy && 2 * census.unstable_cells < cells.cells()) profile.busy_share = 0.4;
  // The chessboard's ghosts, which a device needs, are two deep.
  const Index reach = reach_of_sweep(settings.order);
  const auto side_of = [&](std::optional<Index> given) {
    return given && accelerated ? std::max(*given, reach) : given;
  };
  const auto trial = [&](const engine::Choice& choice) {
    Plan own = plan;
    own.tile = choice.tile;
    own.depth = choice.depth;
    own.halo = profile.halo(choice.depth);
    own.sharing = choice.sharing;
    own.boundaries = {};
    own.relays = {};
    return engine::Trial{own, std::make_unique<TopplingKernel>(own, session.machine().l1_bytes, cells)};
  };
  engine::Workload workload{profile, device_profile(profile, cell_bytes), trial,
                            std::vector<std::byte>(cell_bytes),
                            busy_sweeps(settings, cells, census, useful_side < INT64_MAX)};
  set_height(RawView(workload.busy_cell.data(), {1, 1}, 1, cell_bytes), 0, 0, 4);
  const engine::Choice choice = engine::plan_tiles(session, workload,
                                                   {.grid = cells,
                                                    .rank_grid = session.ranks().rank_grid(cells),
                                                    .boundaries = boundaries,
                                                    .tile_width = side_of(settings.tile_width),
                                                    .tile_height = side_of(settings.tile_height),
                                                    .depth = settings.depth,
                                                    .allows_diagonal = allows_diagonal});
  plan.tile = choice.tile;
  plan.diagonal = choice.diagonal;
  plan.sharing = choice.sharing;
  if (plan.tile == cells && !has_outer_halo) {
    plan.depth =
        depth_of_lone_tile(settings, cells, accelerated ? choice.sharing.placement : runtime::Placement::cpu);
    return plan;
  }

  const Index side = engine::tiling_of(cells, plan).deepest_halo();
  if (side < reach) plan.kernel = Kernel::autovectorised;
  if (needs_overflow_zone(plan.kernel, settings.order)) {
    plan.overflow_zones = true;
    // Sand waits a round in the zone, which slows the run unless rounds are short.
    plan.depth = std::min(settings.depth.value_or(divide_up(side, 16)), kDeepest);
    // A cell that topples n times pushes sand about the root of n deep into empty ground.
    plan.halo = std::min(
        {root(static_cast<double>(plan.depth)) + 1, divide_up(side, profile.halos_in_tile), Index{64}});
  } else if (zone > 0 && !plan.diagonal && side >= 2 * zone) {
    plan.overflow_zones = true;
    plan.depth = zone * zone;
    plan.halo = zone;
  } else {
    plan.depth = choice.depth;
    plan.halo = profile.halo(plan.depth);
  }
  return plan;
}

}  // namespace scree::sandpile
