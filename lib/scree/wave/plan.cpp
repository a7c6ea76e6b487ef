#include "scree/wave/plan.hpp"

#include "codelets/wave/tile.hpp"
#include "scree/engine/planner.hpp"
#include "scree/engine/workload.hpp"
#include "scree/wave/kernel.hpp"
#include "scree/wave/medium.hpp"

namespace scree::wave {
namespace {

engine::KernelProfile profile_of(const Job& job) {
  constexpr double kRate = 2.5e9;
  constexpr double kUpdatesPerTask = 1 << 24;
  constexpr Index kSamplesPerTask = Index{1} << 15;
  const Index steps_for_probes = kSamplesPerTask / (job.probes + 1);
  const double updates = std::min(
      kUpdatesPerTask, static_cast<double>(job.points.cells()) * static_cast<double>(steps_for_probes));
  return {.rate = kRate,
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
          .always_shared_cells = Index{1} << 18,
          .cell_bytes = sizeof(Point)};
}

engine::PlanRequest request_for(const Job& job, const Settings& settings) {
  return {.grid = job.points,
          .rank_grid = job.rank_grid.value_or(rank_grid_for(job.points, job.ranks)),
          .steps = job.steps,
          .tile_width = settings.tile_width,
          .tile_height = settings.tile_height,
          .depth = settings.depth};
}

Plan plan_of(const engine::Choice& choice) {
  return {choice.tile, choice.depth, choice.pass, choice.sharing};
}

}  // namespace

Plan make_plan(const Job& job, const Settings& settings, Index workers, Index l2_bytes) {
  return plan_of(engine::choose_tiles(profile_of(job), request_for(job, settings), {workers, l2_bytes}));
}

Plan make_plan(const Job& job, const Settings& settings, const runtime::Session& session) {
  const auto trial = [&job](const engine::Choice& choice) {
    const Plan plan = plan_of(choice);
    return engine::Trial{
        engine_plan(plan),
        std::make_unique<WaveKernel>(weights_of({}), job.masked, plan, std::span<const Place>(), Listener())};
  };
  const engine::KernelProfile profile = profile_of(job);
  return plan_of(engine::plan_tiles(session,
                                    {profile, profile.on_device({8192, 8192}, 14), trial,
                                     std::vector<std::byte>(sizeof(Point)), static_cast<double>(job.steps)},
                                    request_for(job, settings)));
}

}  // namespace scree::wave
