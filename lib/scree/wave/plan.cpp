#include "scree/wave/plan.hpp"

#include "codelets/wave/tile.hpp"
#include "scree/engine/planner.hpp"
#include "scree/engine/workload.hpp"
#include "scree/wave/kernel.hpp"

namespace scree::wave {
namespace {

engine::KernelProfile profile_of(const Job& job) {
  const Index stages = job.weights.stages();
  const double rate = usual_rate(job.weights);
  constexpr double kUpdatesPerTask = 1 << 24;
  constexpr Index kSamplesPerTask = Index{1} << 15;
  const Index steps_for_probes = kSamplesPerTask / (job.probes + 1);
  const double updates = std::min(
      kUpdatesPerTask, static_cast<double>(job.points.cells()) * static_cast<double>(steps_for_probes));
  return {.rate = rate,
          .row_cost = 48,
          .load_cost = 7 / engine::real(stages),
          .edge_cost = 8 / engine::real(stages),
          .reach = stages,
          .drops_rows = true,
          .window_bytes_per_cell = 8 * (1 + stages + (job.masked ? 1 : 0)),
          .window_rows = kWavefrontBlockRows + 2,
          .window_rows_per_step = stages,
          .smallest = {64, 64},
          .depth_multiple = 8 / stages,
          .task_seconds = updates / rate,
          .usual_depth = 64 / stages,  // deeper windows gain little, and need more of a shared cache
          .deepest = Index{1} << 20,   // a device queues all of a task's launches at once
          .always_shared_cells = Index{1} << 18,
          .cell_bytes = sizeof(Point)};
}

engine::PlanRequest request_for(const Job& job, const Settings& settings) {
  // A tile must hold one step's halo.
  const auto at_least_a_halo = [&](std::optional<Index> side) {
    return side ? std::optional(std::max<Index>(*side, job.weights.stages())) : side;
  };
  return {.grid = job.points,
          .rank_grid = job.rank_grid.value_or(rank_grid_for(job.points, job.ranks)),
          .steps = job.steps,
          .tile_width = at_least_a_halo(settings.tile_width),
          .tile_height = at_least_a_halo(settings.tile_height),
          .depth = settings.depth};
}

Plan plan_of(const engine::Choice& choice) {
  return {choice.tile, choice.depth, choice.pass, choice.sharing, choice.step_seconds};
}

}  // namespace

Plan make_plan(const Job& job, const Settings& settings, Index workers, Index l2_bytes) {
  return plan_of(engine::choose_tiles(profile_of(job), request_for(job, settings), {workers, l2_bytes}));
}

Plan make_plan(const Job& job, const Settings& settings, const runtime::Session& session) {
  const auto trial = [&job, &session](const engine::Choice& choice) {
    const Plan plan = plan_of(choice);
    return engine::Trial{engine_plan(plan, job.weights),
                         std::make_unique<WaveKernel>(job.weights, job.masked, plan, std::span<const Place>(),
                                                      Listener(), session.machine().l1_bytes)};
  };
  const engine::KernelProfile profile = profile_of(job);
  engine::KernelProfile on_device = profile.on_device({8192, 8192}, 14);
  on_device.usual_depth *= 2;
  return plan_of(engine::plan_tiles(
      session,
      {profile, on_device, trial, std::vector<std::byte>(sizeof(Point)), static_cast<double>(job.steps)},
      request_for(job, settings)));
}

}  // namespace scree::wave
