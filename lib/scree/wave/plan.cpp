#include "scree/wave/plan.hpp"

#include "codelets/wave/tile.hpp"
#include "scree/engine/planner.hpp"

namespace scree::wave {

Plan make_plan(const Job& job, const Settings& settings, Index workers, Index l2_bytes) {
  constexpr double kRate = 2.5e9;
  constexpr double kUpdatesPerTask = 1 << 24;
  constexpr Index kSamplesPerTask = Index{1} << 15;
  const Index steps_for_probes = kSamplesPerTask / (job.probes + 1);
  const double updates = std::min(
      kUpdatesPerTask, static_cast<double>(job.points.cells()) * static_cast<double>(steps_for_probes));
  const engine::KernelProfile profile{
      .rate = kRate,
      .row_cost = 48,
      .load_cost = 12,
      .edge_cost = 8,
      .drops_rows = true,
      .window_bytes_per_cell = job.masked ? 24 : 16,
      .window_rows = kWavefrontBlockRows + 2,
      .window_rows_per_step = 1,
      .smallest = {64, 64},
      .depth_multiple = 8,
      .task_seconds = updates / kRate,
      .usual_depth = 128,
      .deepest = Index{1} << 20,  // a device queues all of a task's launches at once
      .always_shared_cells = Index{1} << 18};
  const engine::Choice choice =
      engine::choose_tiles(profile,
                           {.grid = job.points,
                            .rank_grid = job.rank_grid.value_or(rank_grid_for(job.points, job.ranks)),
                            .steps = job.steps,
                            .tile_width = settings.tile_width,
                            .tile_height = settings.tile_height,
                            .depth = settings.depth},
                           {workers, l2_bytes});
  return {choice.tile, choice.depth, choice.pass};
}

}  // namespace scree::wave
