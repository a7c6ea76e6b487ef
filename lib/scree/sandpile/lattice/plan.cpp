#include <cmath>

#include "codelets/lattice/bits.hpp"
#include "scree/engine/rounds.hpp"
#include "scree/engine/workload.hpp"
#include "scree/sandpile/heights.hpp"
#include "scree/sandpile/lattice/kernel.hpp"

namespace scree::sandpile::lattice {
namespace {

constexpr Index kSmallestSide = 128;

// Round a few tall piles, smaller tiles confine the wide kernel, and let the rest sleep.
bool has_few_tall_piles(const LatticeGraph& graph, const Census& census) {
  return !graph.is_solid() && census.tallest > 8 * tallest_in_bits(graph.degree()) &&
         census.grains / graph.degree() < static_cast<std::uint64_t>(graph.cells().cells()) / 2;
}

engine::KernelProfile cpu_profile(const LatticeGraph& graph, Kernel kernel, Index cell_bytes,
                                  const Census& census) {
  const bool bits = kernel == Kernel::bits;
  const Index reach = graph.row_reach();
  const Index side = has_few_tall_piles(graph, census) ? 3 * kSmallestSide : 2048;
  return {.rate = bits ? 6e10 : 6e9,
          .load_cost = 4,
          .edge_cost = bits ? 20.0 : 2.0,
          .reach = {1, reach, 1, reach},
          .window_bytes_per_cell = bits ? 1 : 3,
          .window_rows = INT32_MAX,
          .largest = {side, graph.is_solid() ? 256 * reach : side},
          .smallest = {kSmallestSide, std::max(kSmallestSide, 4 * reach)},
          .depth_multiple = graph.is_solid() ? 1 : 8,
          .halos_in_tile = 4,
          .task_seconds = 0.05,
          .usual_depth = 32,
          .deepest = 2048,  // a device queues all of a task's launches at once
          .always_shared_cells = 2 * kSmallestSide * kSmallestSide,
          .cell_bytes = cell_bytes};
}

Plan plan_of(const Settings& settings, const LatticeGraph& graph, const engine::KernelProfile& profile,
             const engine::Choice& choice) {
  const Extent cells = graph.cells();
  const Extent tile{choice.tile.width, std::max(choice.tile.height, graph.row_reach())};
  // An axis with one tile closes in the kernel, and needs no halo.
  const bool cuts_rows =
      choice.sharing.rows.empty() ? tile.height < cells.height : choice.sharing.rows.size() > 1;
  const bool cuts_columns = tile.width < cells.width;
  Plan plan{{.tile = tile,
             .depth = choice.depth,
             .halo = profile.halo(choice.depth),
             .step_limit = settings.iteration_limit,
             .lazy = settings.lazy,
             .boundaries = boundaries_of({cuts_columns && graph.x.periodic, cuts_rows && graph.wraps_rows()}),
             .sharing = choice.sharing,
             .rounds_at_once = engine::Rounds::kMostAtOnce},
            Order::synchronous,
            settings.kernel};
  if (!cuts_columns) plan.halo.left = plan.halo.right = 0;
  if (!cuts_rows) plan.halo.top = plan.halo.bottom = 0;
  return plan;
}

}  // namespace

Plan choose_plan(const Settings& settings, Extent cells, Index cell_bytes, const Census& census,
                 const runtime::Session& session, const Domain& domain) {
  const LatticeGraph graph = domain.graph(cells);
  const engine::KernelProfile profile = cpu_profile(graph, settings.kernel, cell_bytes, census);
  const auto trial = [&](const engine::Choice& choice) {
    const Plan plan = plan_of(settings, graph, profile, choice);
    return engine::Trial{
        plan, std::make_unique<LatticeKernel>(plan, cells, Domain().joined(domain.connectivity()))};
  };
  const auto breadth = static_cast<double>(domain.breadth(cells));
  const double busy_sweeps =
      has_few_tall_piles(graph, census)
          ? 0
          : std::min(static_cast<double>(settings.iteration_limit.value_or(INT64_MAX)), 4 * breadth);
  engine::Workload workload{profile,
                            profile.on_device({8192, std::max<Index>(8192, 512 * graph.row_reach())}, 30),
                            trial, std::vector<std::byte>(cell_bytes), busy_sweeps};
  workload.on_device.drops_rows = workload.on_device.drops_columns = false;
  set_height(RawView(workload.busy_cell.data(), {1, 1}, 1, cell_bytes), 0, 0, graph.degree());
  const auto rows = settings.tile_height
                        ? std::optional(std::min(*settings.tile_height, cells.height) * graph.row_reach())
                        : std::nullopt;
  return plan_of(settings, graph, profile,
                 engine::plan_tiles(session, workload,
                                    {.grid = cells,
                                     .rank_grid = session.ranks().rank_grid(cells),
                                     .tile_width = settings.tile_width,
                                     .tile_height = rows,
                                     .depth = settings.depth}));
}

}  // namespace scree::sandpile::lattice
