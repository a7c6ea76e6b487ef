#include "scree/engine/task_setup.hpp"

#include "scree/geometry/error.hpp"

namespace scree::engine {
namespace {

// With its halo.
Extent largest_of(const Plan& plan, const Tiling& tiling, Rect reach, bool on_cpu) {
  Index height = tiling.tile().height;
  for (const auto [rows, placement] : plan.sharing.rows) {
    if (!on_cpu || placement != runtime::Placement::accelerators) height = std::max(height, rows);
  }
  return {std::min(tiling.tile().width + plan.halo.left + plan.halo.right, reach.width()),
          std::min(height + plan.halo.top + plan.halo.bottom, reach.height())};
}

}  // namespace

Margins mirrored_halo(const Forms& forms, const Plan& plan) {
  const auto depth = [&](BoundaryKind kind, Index halo) {
    return forms.symmetric && is_mirror(kind) ? halo : 0;
  };
  const auto& [left, top, right, bottom] = plan.boundaries;
  return {depth(left, plan.halo.left), depth(top, plan.halo.top), depth(right, plan.halo.right),
          depth(bottom, plan.halo.bottom)};
}

double updates_in(const TileStep& step) {
  return static_cast<double>(step.padded.width() + step.owned.width()) *
         static_cast<double>(step.padded.height() + step.owned.height()) / 4 *
         static_cast<double>(step.steps);
}

TaskSetup::TaskSetup(const runtime::Session& session, Extent grid, Index bytes_a_cell, Kernel& its_kernel,
                     const Plan& its_plan)
    : kernel(its_kernel),
      forms(kernel.forms()),
      plan(its_plan),
      cell_bytes(bytes_a_cell),
      tiling(tiling_of(grid, plan)),
      reach(tiling.reach().grown(mirrored_halo(forms, plan))),
      has_mirror_images(reach != tiling.reach() || plan.diagonal),
      largest_padded(largest_of(plan, tiling, reach, false)),
      largest_on_cpu(largest_of(plan, tiling, reach, true)),
      // A lone tile's halo need not cover its depth, so a team can't cut it up.
      uses{.accelerators = session.has_accelerators() && forms.device != nullptr &&
                           (!has_mirror_images || forms.images != nullptr) &&
                           plan.sharing.placement != runtime::Placement::cpu,
           .teams = session.forms_teams() && forms.overflow == nullptr && forms.divisible &&
                    tiling.size() > 1 && !has_mirror_images} {}

void TaskSetup::prepare_accelerators(runtime::Session& session) {
  if (!uses.accelerators) return;
  // The kernels count rows and columns in ints.
  if (std::max(largest_padded.width, largest_padded.height) > Index{1} << 30)
    throw InputError("On an accelerator, a tile's sides can be at most 2^30.");
  constexpr Index kTileAndEdges = 2;
  uses.accelerators = session.prepare(
      forms.device->program(), forms.device->device_workspace_bytes(largest_padded, cell_bytes),
      largest_padded.cells() * (kTileAndEdges * cell_bytes + read_only_bytes()));
}

TileStep TaskSetup::step_of(Index tile) const {
  const Rect padded = tiling.bounds(tile).grown(plan.halo).clipped(reach);
  return {padded, tiling.bounds(tile).relative_to(padded)};
}

runtime::Placement TaskSetup::placement_of(Index tile) const {
  if (!uses.accelerators) return runtime::Placement::cpu;
  const Sharing& sharing = plan.sharing;
  return sharing.rows.empty() ? sharing.placement : sharing.rows[tile / tiling.counts().width].placement;
}

// A lone tile with no halo has few tasks, and would gain nothing. Devices and teams need the plain cells.
Index TaskSetup::resident_bytes(Index tile) const {
  const bool pays = (tiling.size() > 1 || has_mirror_images || reach != Rect::of(tiling.grid())) &&
                    !uses.teams && placement_of(tile) == runtime::Placement::cpu;
  return forms.resident != nullptr && pays ? forms.resident->resident_bytes(step_of(tile).padded.extent())
                                           : 0;
}

Index TaskSetup::scratch_bytes(Extent padded) const {
  const bool streams = forms.streaming != nullptr && !uses.teams && !has_mirror_images;
  return kernel.workspace_bytes(padded, cell_bytes) +
         (streams ? 0 : padded_pitch(padded) * padded.height * cell_bytes);
}

runtime::SimulatedCost TaskSetup::simulated_cost(const TileStep& step) const {
  const double rate = plan.sharing.core_rate;
  return {rate > 0 ? updates_in(step) / rate : 0, step.owned.extent().cells() * kernel.sites_in_cell()};
}

}  // namespace scree::engine
