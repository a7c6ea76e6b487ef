#include "scree/stencil/plan.hpp"

#include <cmath>
#include <cstring>

#include "scree/engine/planner.hpp"
#include "scree/engine/rounds.hpp"
#include "scree/engine/workload.hpp"
#include "scree/stencil/kernel.hpp"
#include "scree/stencil/ring.hpp"

namespace scree::stencil::detail {
namespace {

using engine::real;

Extent largest_flat_tile(const Job& job, const engine::DistributedView& grid, const runtime::Machine& machine,
                         Index shortest) {
  constexpr Index kLongestSide = 1024;  // larger tiles would seldom sleep
  constexpr Index kLongRowBytes = Index{32} << 10;
  const Index cell_bytes = job.form.cell.bytes;
  const Index width = grid.extent().width;
  // A wavefront block should fit in the L1 cache, unless that would leave the rows too short for their halos.
  Extent tile{
      std::max(std::min(machine.l1_bytes / (kWavefrontRows * cell_bytes), kLongestSide), 16 * shortest),
      std::max(kLongestSide, 4 * shortest)};
  // With a fast L3 cache a long row costs no more in a step, and has less halo to copy and compute.
  if (machine.has_fast_l3 && width > tile.width &&
      (job.keeps_all_tiles_awake() || varies_everywhere(job.form.cell, grid)))
    tile.width = std::max(tile.width, kLongRowBytes / cell_bytes);
  return {divide_up(width, divide_up(width, tile.width)), tile.height};
}

// A rule's own cost is unknown, so these are heat's, scaled by the cell's size and the radius.
engine::KernelProfile flat_profile(const Job& job, const engine::DistributedView& grid,
                                   const runtime::Machine& machine) {
  constexpr double kBytesASecond = 24e9;
  const Form& form = job.form;
  const Index cell_bytes = form.cell.bytes;
  const Index radius = std::max<Index>(form.radius, 1);
  const Index shortest = 32 * radius;
  return {.rate = kBytesASecond / real(cell_bytes * radius),
          .row_cost = 256 / real(cell_bytes),
          .load_cost = 6 / std::sqrt(real(radius)),
          .edge_cost = 8 / std::sqrt(real(radius)),
          .reach = form.radius,
          .drops_rows = true,
          .drops_columns = true,
          .window_bytes_per_cell = cell_bytes + form.read_only.bytes / 2,
          .window_rows = kWavefrontRows,
          .window_rows_per_step = 2 * form.radius + kRowsAtOnce,
          .largest = largest_flat_tile(job, grid, machine, shortest),
          .smallest = {2 * shortest, shortest},
          .halos_in_tile = 4,
          .task_seconds = 0.0005,  // short, since tiles fall asleep only between tasks
          .usual_depth = 32,
          .deepest = 1024,
          .always_shared_cells = (Index{1} << 17) / cell_bytes,
          .cell_bytes = cell_bytes};
}

// Long rows stream well from memory, so a solid field's are cut only where they would crowd the cache.
Index solid_tile_width(const Form& form, const Shape& shape) {
  const Index widest = std::max((Index{4} << 10) / form.cell.bytes, 128 * form.radius);
  return divide_up(shape.pencil(), divide_up(shape.pencil(), std::max<Index>(widest, 1)));
}

// In pencils. The ring holds whole layers of a tile, and only its wavefront need be in the L2 cache.
engine::KernelProfile solid_profile(const Form& form, const Shape& shape, Index tile_width) {
  constexpr double kBytesASecond = 18e9;
  constexpr Index kL2sInRing = 24;
  const Index radius = std::max<Index>(form.radius, 1);
  const Index pencil_bytes = shape.pencil() * form.cell.bytes;
  engine::KernelProfile profile{
      .rate = kBytesASecond / (real(pencil_bytes + 256) * real(radius)),
      .load_cost = 3 / std::sqrt(real(radius)),
      .edge_cost = 4 / std::sqrt(real(radius)),
      .reach = form.radius,
      .drops_rows = true,
      .drops_columns = true,
      .window_bytes_per_cell = tile_width * (form.cell.bytes + form.read_only.bytes / 2) / kL2sInRing,
      .window_rows_per_step = 2 * radius,
      .largest = {128 * radius, 512 * radius},
      .smallest = {8 * radius, 8 * radius},
      .halos_in_tile = 4,
      .task_seconds = 0.0005,
      .usual_depth = 8,
      .deepest = 64,
      .always_shared_cells = (Index{1} << 17) / pencil_bytes,
      .cell_bytes = pencil_bytes};
  profile.device_cells = divide_up(profile.device_cells, shape.pencil());
  return profile;
}

engine::KernelProfile device_profile(const engine::KernelProfile& on_cpu, Extent grid) {
  constexpr Index kTileBytes = Index{1} << 28;
  return on_cpu.on_device(
      {grid.width, std::max(on_cpu.smallest.height, kTileBytes / on_cpu.cell_bytes / grid.width)},
      on_cpu.load_cost);
}

}  // namespace

std::vector<std::byte> sample_cell(const engine::DistributedView& grid) {
  std::vector<std::byte> cell(grid.view().cell_bytes());
  grid.get(grid.extent().height / 2, grid.extent().width / 2, cell);
  return cell;
}

bool varies_everywhere(const CellForm& cell, const engine::DistributedView& grid) {
  constexpr Index kSamplesAlong = 8;
  constexpr Index kMostAlike = 4;
  const Rect block = grid.block();
  const auto is_like_its_diagonal_neighbour = [&](Index row, Index column) {
    const std::byte* own = grid.view().row(row) + column * cell.bytes;
    const std::byte* other = grid.view().row(row + 1) + (column + 1) * cell.bytes;
    return std::ranges::any_of(cell.members, [&](const Member& member) {
      return std::memcmp(own + member.offset, other + member.offset, member.bytes) == 0;
    });
  };
  const auto middle = [](Index part, Index length) {
    return (2 * part + 1) * (length - 1) / (2 * kSamplesAlong);
  };
  Index alike = 0;
  for (Index down = 0; down < kSamplesAlong && block.height() > 1 && block.width() > 1; ++down) {
    for (Index across = 0; across < kSamplesAlong; ++across) {
      if (is_like_its_diagonal_neighbour(block.top + middle(down, block.height()),
                                         block.left + middle(across, block.width())))
        ++alike;
    }
  }
  return !cell.members.empty() && grid.ranks().all(alike <= kMostAlike);
}

StencilPlan make_plan(const runtime::Session& session, const engine::DistributedView& grid,
                      const engine::ReadOnlyCells* read_only, const Job& job, const Request& request,
                      Index steps) {
  const Form& form = job.form;
  const Shape& shape = job.shape;
  const Index tile_width = shape.is_flat() ? 0
                           : request.tile  ? std::min((*request.tile)[kColumns], shape.pencil())
                                           : solid_tile_width(form, shape);
  const engine::KernelProfile profile =
      shape.is_flat() ? flat_profile(job, grid, session.machine()) : solid_profile(form, shape, tile_width);
  const auto side = [&form](Axis axis, bool after) { return form.sides[side_of(axis, after)]; };
  const BoundaryKinds boundaries{side(shape.across(), false), side(shape.down(), false),
                                 side(shape.across(), true), side(shape.down(), true)};
  engine::PlanRequest wanted{grid.extent(), grid.rank_grid(), boundaries, steps, {}, {}, request.depth};
  if (request.reduction != nullptr) wanted.steps = std::min(steps, request.reduction->every);
  if (request.tile) {
    wanted.tile_width = std::max((*request.tile)[shape.across()], form.radius);
    wanted.tile_height = std::max((*request.tile)[shape.down()], form.radius);
  }
  const auto plan_of = [&](const engine::Choice& choice) {
    // A task is one pass.
    const Index depth = request.depth ? choice.depth : choice.pass;
    return engine::Plan{.tile = choice.tile,
                        .depth = depth,
                        .halo = profile.halo(depth),
                        .lazy = !job.keeps_all_tiles_awake(),
                        .boundaries = boundaries,
                        .caller_steps = choice.caller_steps,
                        .sharing = choice.sharing,
                        .always_active = job.keeps_all_tiles_awake(),
                        .rounds_at_once = engine::Rounds::kMostAtOnce};
  };
  engine::Workload workload{profile, device_profile(profile, grid.extent())};
  Job trial_job(form, shape);
  if (suits_accelerators(form, session.devices())) {
    workload.trial = [&](const engine::Choice& choice) {
      engine::Plan plan = plan_of(choice);
      return engine::Trial{plan, std::make_unique<StencilKernel>(
                                     trial_job, KernelSettings{plan.depth, tile_width, true, 0, read_only})};
    };
    workload.busy_cell = sample_cell(grid);
    // A run until rest takes at least as long as news takes to cross the grid.
    workload.steps = real(steps > Index{1} << 40 ? std::ranges::max(shape.size) : steps);
  }
  return {plan_of(engine::plan_tiles(session, workload, wanted)), tile_width};
}

}  // namespace scree::stencil::detail
