#include "scree/percolation/plan.hpp"

#include "codelets/percolation/chance.hpp"
#include "codelets/percolation/tile.hpp"
#include "scree/engine/planner.hpp"
#include "scree/engine/rounds.hpp"
#include "scree/engine/workload.hpp"
#include "scree/geometry/error.hpp"
#include "scree/percolation/lattice.hpp"
#include "scree/percolation/torus_kernel.hpp"

namespace scree::percolation {
namespace {

// In words and lines.
engine::KernelProfile profile_of(Ring ring, bool has_cpu) {
  // Rings stay whole unless they outgrow the cache. A GPU needs hundreds of thousands of words at once.
  const Index widest = has_cpu ? 2 * kBlockWords : Index{1} << 24;
  const Index width = divide_up(ring.words(), divide_up(ring.words(), widest));
  constexpr Index kNarrowest = 128;
  return {.rate = 4e8,
          .row_cost = 2,
          .load_cost = 4,
          .edge_cost = 4,
          .reach = {0, 0, 1, 0},
          .steps_per_reach = kWordBits,
          .spare_reach = halo_words(ring, 0),
          .drops_columns = true,
          .largest = {width, divide_up(has_cpu ? Index{1} << 16 : widest, width)},
          .smallest = {kNarrowest, divide_up(kNarrowest / 2, width)},
          .depth_multiple = kStreamRows,  // so that no task starts in the middle of a random stream
          .halos_in_tile = 7,
          .usual_depth = 2 * kStreamRows,
          .deepest = Index{1} << 24,  // a device queues all of a task's launches at once
          .cell_bytes = sizeof(Word),
          .device_cells = (Index{1} << 22) / kWordBits};
}

// A ring that is one tile wide closes in the kernel.
engine::Plan plan_of(Ring ring, const engine::Choice& choice) {
  const Periodic wraps{.columns = choice.tile.width < ring.words()};
  return {.tile = choice.tile,
          .depth = choice.depth,
          .halo = wraps.columns ? profile_of(ring, true).halo(choice.depth) : 0,
          .boundaries = boundaries_of(wraps),
          .sharing = choice.sharing,
          .rounds_at_once = engine::Rounds::kMostAtOnce};
}

// Tori stay whole unless their random streams outgrow the second-level cache.
engine::KernelProfile profile_of_tori(Ring ring, Index torus_lines, Index most_words) {
  constexpr Index kFewestWords = 256;
  const auto rings_for = [&](Index words) {
    return ring.words() * std::max<Index>(1, words / (ring.words() * torus_lines));
  };
  return {.rate = 4e8,
          .load_cost = 8,
          .edge_cost = 4,
          .reach = {0, 0, 0, 1},
          .largest = {rings_for(2 * most_words), std::max(8 * kTorusStreamRows, most_words / ring.words())},
          .smallest = {rings_for(kFewestWords), 4 * kTorusStreamRows},
          .width_multiple = ring.words(),
          .depth_multiple = kTorusStreamRows,
          .halos_in_tile = 3,
          .usual_depth = kTorusStreamRows,
          .deepest = 4096,  // a device queues a launch for each row
          .cell_bytes = sizeof(Word),
          .device_cells = Index{1} << 19};
}

engine::Plan plan_for_tori(Ring ring, Extent grid, const Settings& settings, const runtime::Session& session,
                           const Model& model, Index rows) {
  // A torus that is one tile high closes in the kernel.
  const auto plan_of_tori = [&](const engine::Choice& choice) -> engine::Plan {
    const bool is_cut =
        choice.sharing.rows.empty() ? choice.tile.height < grid.height : choice.sharing.rows.size() > 1;
    return {.tile = {round_up(choice.tile.width, ring.words()), choice.tile.height},
            .depth = choice.depth,
            .halo = {0, 0, 0, is_cut ? choice.depth : 0},
            .boundaries = boundaries_of({.rows = is_cut}),
            .sharing = choice.sharing,
            .rounds_at_once = engine::Rounds::kMostAtOnce};
  };
  const auto trial = [&](const engine::Choice& choice) {
    return engine::Trial{plan_of_tori(choice),
                         std::make_unique<TorusKernel>(torus_thresholds_of(model), ring, grid.height, 0)};
  };
  const engine::KernelProfile wide = profile_of_tori(ring, grid.height, Index{1} << 22);
  const engine::Workload workload{profile_of_tori(ring, grid.height, Index{1} << 15),
                                  wide.on_device(wide.largest, wide.load_cost), trial,
                                  std::vector(sizeof(Word), std::byte{0xff}), static_cast<double>(rows)};
  std::optional<Index> width = settings.tile_width;
  if (width)
    width = std::min((*width - 1) / (ring.width() * ring.replicas_in_line()) + 1, grid.width / ring.words()) *
            ring.words();
  return plan_of_tori(
      engine::plan_tiles(session, workload,
                         {.grid = grid,
                          .rank_grid = rank_grid_of_tori(grid.width / ring.words(), session.ranks()),
                          .tile_width = width,
                          .tile_height = settings.tile_height,
                          .depth = settings.depth}));
}

}  // namespace

engine::Plan make_plan(Ring ring, Index lines, const Settings& settings, const runtime::Session& session) {
  return make_plan(ring, lines, settings, session, {}, 0);
}

engine::Plan make_plan(Ring ring, Index lines, const Settings& settings, const runtime::Session& session,
                       const Model& model, Index rows, std::optional<Index> torus_lines) {
  if (std::min({settings.tile_width.value_or(1), settings.tile_height.value_or(1),
                settings.depth.value_or(1)}) < 1) {
    throw InputError("A depth and a tile's sides count from 1.");
  }
  if (torus_lines)
    return plan_for_tori(ring, {ring.words() * lines, *torus_lines}, settings, session, model, rows);
  const auto in_whole = [](std::optional<Index> count, Index unit, Index least) {
    return count ? std::optional(std::max(least, (*count - 1) / unit + 1)) : std::nullopt;
  };
  const auto trial = [&](const engine::Choice& choice) {
    return engine::Trial{plan_of(ring, choice),
                         std::make_unique<PercolationKernel>(thresholds_of(model), ring, 0)};
  };
  const engine::KernelProfile wide = profile_of(ring, false);
  const engine::Workload workload{profile_of(ring, true), wide.on_device(wide.largest, wide.load_cost), trial,
                                  std::vector(sizeof(Word), std::byte{0xff}), static_cast<double>(rows)};
  return plan_of(
      ring, engine::plan_tiles(session, workload,
                               {.grid = {ring.words(), lines},
                                .rank_grid = rank_grid_of(lines, session.ranks()),
                                .tile_width = in_whole(settings.tile_width, kWordBits, halo_words(ring, 1)),
                                .tile_height = in_whole(settings.tile_height, ring.replicas_in_line(), 1),
                                .depth = settings.depth}));
}

}  // namespace scree::percolation
