#include "scree/stencil/plan.hpp"

#include "scree/stencil/pass.hpp"

namespace scree::stencil::detail {
namespace {

constexpr Index kDeepest = 1024;
constexpr Index kUsualDepth = 32;   // at which the trip through memory no longer shows
constexpr Index kUsualSide = 1024;  // larger tiles would seldom sleep
constexpr Index kShortestSideInRadii = 32;
constexpr Index kFewestTileBytes = Index{1} << 16;  // worth a task
constexpr Index kLargestDeviceTileBytes = Index{1} << 28;

Extent usual_tile(const runtime::Session& session, Extent grid, const Form& form) {
  const Index shortest = kShortestSideInRadii * std::max<Index>(form.radius, 1);
  Extent counts{1, divide_up(grid.cells() * form.cell_bytes, kLargestDeviceTileBytes)};
  if (session.cpu_workers() > 0) {
    const Index fits_l1 = session.machine().l1_bytes / (kBandRows * form.cell_bytes);
    counts = {divide_up(grid.width, std::max(std::min(fits_l1, kUsualSide), 4 * shortest)),
              divide_up(grid.height, std::max(kUsualSide, 4 * shortest))};
  }

  const Index shares =
      std::min(session.shares(), divide_up(grid.cells() * form.cell_bytes, kFewestTileBytes));
  const Index most_rows = std::max(counts.height, grid.height / shortest);
  // A few tiles must share out evenly; many do anyway.
  while (counts.cells() % shares != 0 && counts.cells() < 4 * shares && counts.height < most_rows)
    ++counts.height;
  // Where each rank's band is whole rows of tiles, no tile need travel.
  if (const Index rows = round_up(counts.height, session.ranks().count());
      shares > 1 && grid.height / rows >= shortest)
    counts.height = rows;
  return {divide_up(grid.width, counts.width), divide_up(grid.height, counts.height)};
}

Index usual_depth(const runtime::Session& session, const Tiling& tiling, const Form& form) {
  const Index step_bytes = (2 * form.radius + kRowsAtOnce) * tiling.tile().width * form.cell_bytes;
  const Index fits_l2 =
      session.cpu_workers() > 0 ? 3 * session.machine().l2_bytes / 4 / step_bytes : kDeepest;
  // A halo of an eighth of a tile adds a quarter to its work. Small tiles need more steps to outweigh a task.
  const Index affordable = tiling.deepest_halo() / (8 * std::max<Index>(form.radius, 1));
  const Index wanted = kUsualDepth * divide_up(kFewestTileBytes, tiling.tile().cells() * form.cell_bytes);
  return std::max<Index>(1, std::min({wanted, fits_l2, std::max<Index>(affordable, 4)}));
}

}  // namespace

engine::Plan make_plan(const runtime::Session& session, Extent grid, const Form& form,
                       const Request& request) {
  const Extent asked = request.tile.value_or(usual_tile(session, grid, form));
  const Tiling tiling(grid, {std::max(asked.width, form.radius), std::max(asked.height, form.radius)},
                      request.periodic);
  const Index depth = std::min({request.depth.value_or(usual_depth(session, tiling, form)), kDeepest,
                                tiling.deepest_halo() / std::max<Index>(form.radius, 1),
                                std::max<Index>(1, request.steps.value_or(kDeepest))});
  return {.tile = tiling.tile(),
          .depth = depth,
          .halo = depth * form.radius,
          .step_limit = {},
          .periodic = request.periodic};
}

}  // namespace scree::stencil::detail
