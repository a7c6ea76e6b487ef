#include "scree/engine/task_setup.hpp"

#include "scree/geometry/error.hpp"

namespace scree::engine {

Margins mirrored_halo(const Forms& forms, const Plan& plan) {
  const auto depth = [&](BoundaryKind kind, Index halo) {
    return forms.symmetric && is_mirror(kind) ? halo : 0;
  };
  const auto& [left, top, right, bottom] = plan.boundaries;
  return {depth(left, plan.halo.left), depth(top, plan.halo.top), depth(right, plan.halo.right),
          depth(bottom, plan.halo.bottom)};
}

TaskSetup::TaskSetup(const runtime::Session& session, Extent grid, Index bytes_a_cell, Kernel& its_kernel,
                     const Plan& its_plan)
    : kernel(its_kernel),
      forms(kernel.forms()),
      plan(its_plan),
      cell_bytes(bytes_a_cell),
      tiling(grid, plan.tile, periodic_axes(plan.boundaries)),
      reach(tiling.reach().grown(mirrored_halo(forms, plan))),
      has_mirror_images(reach != tiling.reach() || plan.diagonal),
      largest_padded{std::min(tiling.tile().width + plan.halo.left + plan.halo.right, reach.width()),
                     std::min(tiling.tile().height + plan.halo.top + plan.halo.bottom, reach.height())},
      // A lone tile's halo need not cover its depth, so a team can't cut it up.
      uses{.accelerators = session.has_accelerators() && forms.device != nullptr && !has_mirror_images,
           .teams = session.forms_teams() && forms.overflow == nullptr && forms.divisible &&
                    tiling.size() > 1 && !has_mirror_images},
      scratch_bytes(kernel.workspace_bytes(largest_padded, cell_bytes) +
                    (forms.streaming != nullptr && !uses.teams && !has_mirror_images
                         ? 0
                         : padded_pitch(largest_padded) * largest_padded.height * cell_bytes)) {}

void TaskSetup::prepare_accelerators(runtime::Session& session) {
  if (!uses.accelerators) return;
  // The kernels count rows and columns in ints.
  if (std::max(largest_padded.width, largest_padded.height) > Index{1} << 30)
    throw InputError("On an accelerator, a tile's sides can be at most 2^30.");
  constexpr Index kTileAndEdges = 2;
  uses.accelerators = session.prepare(forms.device->program(),
                                      forms.device->device_workspace_bytes(largest_padded, cell_bytes),
                                      kTileAndEdges * largest_padded.cells() * cell_bytes);
}

TileStep TaskSetup::step_of(Index tile) const {
  const Rect padded = tiling.bounds(tile).grown(plan.halo).clipped(reach);
  return {padded, tiling.bounds(tile).relative_to(padded)};
}

// A lone tile with no halo has few tasks, and would gain nothing. Devices and teams need the plain cells.
Index TaskSetup::resident_bytes(Extent padded) const {
  const bool pays = (tiling.size() > 1 || has_mirror_images) && !uses.accelerators && !uses.teams;
  return forms.resident != nullptr && pays ? forms.resident->resident_bytes(padded) : 0;
}

}  // namespace scree::engine
