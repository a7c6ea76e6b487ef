#include "scree/engine/fit.hpp"

#include "scree/engine/tile_data.hpp"
#include "scree/engine/tile_task.hpp"
#include "scree/geometry/error.hpp"

namespace scree::engine {

Fit::Fit(const runtime::Session& session, const Rule& rule, const Tiling& tiling, Margins halo,
         Index cell_bytes)
    : several_tiles(tiling.size() > 1),
      largest_padded{std::min(tiling.tile().width + halo.left + halo.right, tiling.reach().width()),
                     std::min(tiling.tile().height + halo.top + halo.bottom, tiling.reach().height())},
      // A lone tile's halo need not cover its depth, so it can't be cut up.
      uses{.accelerators = session.has_accelerators() && rule.device_program() != nullptr,
           .teams = session.forms_teams() && rule.exchange() == Exchange::ghost && rule.divisible() &&
                    several_tiles},
      scratch_bytes(engine::scratch_bytes(rule, largest_padded, cell_bytes, uses.teams)) {}

void Fit::prepare_accelerators(runtime::Session& session, const Rule& rule, Index cell_bytes) {
  if (!uses.accelerators) return;
  // The kernels count rows and columns in ints.
  if (std::max(largest_padded.width, largest_padded.height) > Index{1} << 30)
    throw InputError("On an accelerator, a tile's sides can be at most 2^30.");
  constexpr Index kTileAndEdges = 2;
  uses.accelerators =
      session.prepare(*rule.device_program(), rule.device_workspace_bytes(largest_padded, cell_bytes),
                      kTileAndEdges * largest_padded.cells() * cell_bytes);
}

double overhead_bytes(const Rule& rule, Extent grid, Index cell_bytes, const Plan& plan,
                      const runtime::Session& session) {
  const Tiling tiling(grid, plan.tile, plan.periodic);
  const Fit fit(session, rule, tiling, plan.halo, cell_bytes);
  const Index edge_bytes = 2 * (fit.largest_padded.cells() - tiling.tile().cells()) * cell_bytes;
  const Index handle_bytes = (2 + 2 * Index{kSides.size()}) * runtime::Handle::kOverheadBytes;
  const Index resident_bytes = fit.keeps_resident() ? rule.resident_bytes(fit.largest_padded) : 0;
  return static_cast<double>(tiling.size()) *
             static_cast<double>(edge_bytes + handle_bytes + resident_bytes) +
         static_cast<double>(std::min(session.all_workers(), tiling.size())) *
             static_cast<double>(fit.scratch_bytes);
}

}  // namespace scree::engine
