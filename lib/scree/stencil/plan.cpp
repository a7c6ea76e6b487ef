#include "scree/stencil/plan.hpp"

#include "scree/engine/planner.hpp"
#include "scree/stencil/pass.hpp"

namespace scree::stencil::detail {
namespace {

// A rule's own cost is unknown, so these are heat's, scaled by the cell's size and the radius.
engine::KernelProfile profile_of(const Form& form, Extent grid, const runtime::Session& session) {
  constexpr double kBytesASecond = 24e9;
  constexpr Index kLongestSide = 1024;  // larger tiles would seldom sleep
  constexpr Index kDeviceTileBytes = Index{1} << 28;
  const Index radius = std::max<Index>(form.radius, 1);
  const Index shortest = 32 * radius;
  // A wavefront block should fit in the L1 cache.
  const Index widest = std::max(
      std::min(session.machine().l1_bytes / (kWavefrontRows * form.cell_bytes), kLongestSide), 4 * shortest);
  const Extent on_cpu{divide_up(grid.width, divide_up(grid.width, widest)),
                      std::max(kLongestSide, 4 * shortest)};
  const Extent on_device{grid.width, std::max(shortest, kDeviceTileBytes / form.cell_bytes / grid.width)};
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
          .largest = session.cpu_workers() > 0 ? on_cpu : on_device,
          .smallest = {2 * shortest, shortest},
          .halos_in_tile = 4,
          .task_seconds = 0.0005,  // short, since tiles fall asleep only between tasks
          .usual_depth = 32,
          .deepest = 1024,
          .always_shared_cells = (Index{1} << 17) / form.cell_bytes};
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
  const engine::Choice choice = engine::choose_tiles(profile, wanted, engine::hardware_of(session));
  // A task is one pass.
  const Index depth = request.depth ? choice.depth : choice.pass;
  return {.tile = choice.tile,
          .depth = depth,
          .halo = profile.halo(depth),
          .boundaries = form.boundaries,
          .caller_steps = choice.caller_steps};
}

}  // namespace scree::stencil::detail
