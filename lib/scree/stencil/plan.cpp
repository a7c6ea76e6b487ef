#include "scree/stencil/plan.hpp"

#include "scree/engine/planner.hpp"
#include "scree/engine/rounds.hpp"
#include "scree/engine/workload.hpp"
#include "scree/stencil/kernel.hpp"
#include "scree/stencil/pass.hpp"

namespace scree::stencil::detail {
namespace {

// A rule's own cost is unknown, so these are heat's, scaled by the cell's size and the radius.
engine::KernelProfile profile_of(const Form& form, Extent grid, const runtime::Session& session) {
  constexpr double kBytesASecond = 24e9;
  constexpr Index kLongestSide = 1024;  // larger tiles would seldom sleep
  const Index radius = std::max<Index>(form.radius, 1);
  const Index shortest = 32 * radius;
  // A wavefront block should fit in the L1 cache.
  const Index widest = std::max(
      std::min(session.machine().l1_bytes / (kWavefrontRows * form.cell_bytes), kLongestSide), 4 * shortest);
  const Extent on_cpu{divide_up(grid.width, divide_up(grid.width, widest)),
                      std::max(kLongestSide, 4 * shortest)};
  return {.rate = kBytesASecond / static_cast<double>(form.cell_bytes * radius),
          .row_cost = 256.0 / static_cast<double>(form.cell_bytes),
          .load_cost = 6.0 / static_cast<double>(radius),
          .edge_cost = 8.0 / static_cast<double>(radius),
          .reach = form.radius,
          .drops_rows = true,
          .drops_columns = true,
          .window_bytes_per_cell = form.cell_bytes,
          .window_rows = kWavefrontRows,
          .window_rows_per_step = 2 * form.radius + kRowsAtOnce,
          .largest = on_cpu,
          .smallest = {2 * shortest, shortest},
          .halos_in_tile = 4,
          .task_seconds = 0.0005,  // short, since tiles fall asleep only between tasks
          .usual_depth = 32,
          .deepest = 1024,
          .always_shared_cells = (Index{1} << 17) / form.cell_bytes,
          .cell_bytes = form.cell_bytes};
}

engine::KernelProfile device_profile(const engine::KernelProfile& on_cpu, const Form& form, Extent grid) {
  constexpr Index kTileBytes = Index{1} << 28;
  return on_cpu.on_device(
      {grid.width, std::max(on_cpu.smallest.height, kTileBytes / form.cell_bytes / grid.width)},
      on_cpu.load_cost);
}

// A rule may have no meaning for cells that it was not given, so trials take one of its own.
std::vector<std::byte> sample_cell(const engine::DistributedView& grid) {
  std::vector<std::byte> cell(grid.view().cell_bytes());
  grid.get(grid.extent().height / 2, grid.extent().width / 2, cell);
  return cell;
}

}  // namespace

engine::Plan make_plan(const runtime::Session& session, const engine::DistributedView& grid, const Form& form,
                       const Request& request, Index steps) {
  const engine::KernelProfile profile = profile_of(form, grid.extent(), session);
  engine::PlanRequest wanted{grid.extent(), grid.rank_grid(), form.boundaries, steps, {}, {}, request.depth};
  if (request.tile) {
    wanted.tile_width = std::max(request.tile->width, form.radius);
    wanted.tile_height = std::max(request.tile->height, form.radius);
  }
  const auto plan_of = [&](const engine::Choice& choice) {
    // A task is one pass.
    const Index depth = request.depth ? choice.depth : choice.pass;
    return engine::Plan{.tile = choice.tile,
                        .depth = depth,
                        .halo = profile.halo(depth),
                        .boundaries = form.boundaries,
                        .caller_steps = choice.caller_steps,
                        .sharing = choice.sharing,
                        .rounds_at_once = engine::Rounds::kMostAtOnce};
  };
  engine::Workload workload{profile, device_profile(profile, form, grid.extent())};
  if (suits_accelerators(form, session.devices())) {
    workload.trial = [&](const engine::Choice& choice) {
      engine::Plan plan = plan_of(choice);
      return engine::Trial{plan, std::make_unique<StencilKernel>(form, plan.depth, true)};
    };
    workload.busy_cell = sample_cell(grid);
    // A run until rest takes at least as long as news takes to cross the grid.
    const auto [width, height] = grid.extent();
    workload.steps = static_cast<double>(steps > Index{1} << 40 ? std::max(width, height) : steps);
  }
  return plan_of(engine::plan_tiles(session, workload, wanted));
}

}  // namespace scree::stencil::detail
