#include "scree/engine/simulation.hpp"

#include <fmt/format.h>

#include "scree/engine/backend.hpp"
#include "scree/engine/tile_store.hpp"

namespace scree::engine {
namespace {

bool fits(Margins halo, Margins most) {
  return std::min({halo.left, halo.top, halo.right, halo.bottom, most.left - halo.left, most.top - halo.top,
                   most.right - halo.right, most.bottom - halo.bottom}) >= 0;
}

void check_plan(Extent grid, const Forms& forms, const Plan& plan) {
  const BoundaryKinds& sides = plan.boundaries;
  const std::vector<Sharing::Row>& rows = plan.sharing.rows;
  Index height = 0;
  for (const Sharing::Row& row : rows) height += row.height > 0 ? row.height : grid.height + 1;
  if (!rows.empty() && (height != grid.height || plan.diagonal))
    throw std::invalid_argument("A plan's rows must make up the grid, and can't have a diagonal.");
  if (Rect::of(grid).empty() || Rect::of(plan.tile).empty() || plan.depth < 1 ||
      !fits(plan.halo, tiling_of(grid, plan).deepest_halos())) {
    throw std::invalid_argument("A plan needs cells, a depth from 1, and a halo no deeper than a tile.");
  }
  if ((sides.left == BoundaryKind::periodic) != (sides.right == BoundaryKind::periodic) ||
      (sides.top == BoundaryKind::periodic) != (sides.bottom == BoundaryKind::periodic))
    throw std::invalid_argument("A periodic side needs a periodic one opposite.");
  if (forms.overflow != nullptr &&
      std::max({sides.left, sides.top, sides.right, sides.bottom}) != BoundaryKind::fixed)
    throw std::invalid_argument("A periodic or mirrored grid needs ghosts.");
  if (!fits(mirrored_halo(forms, plan), {grid.width - 1, grid.height - 1, grid.width - 1, grid.height - 1}))
    throw std::invalid_argument("A halo beyond a mirror must be shallower than the grid.");
  const bool is_own_transpose = grid.width == grid.height && plan.tile.width == plan.tile.height &&
                                sides.left == sides.top && sides.right == sides.bottom &&
                                sides.left != BoundaryKind::periodic && plan.halo.left == plan.halo.top &&
                                plan.halo.right == plan.halo.bottom;
  if (plan.diagonal && !(is_own_transpose && forms.symmetric && forms.overflow == nullptr))
    throw std::invalid_argument("A diagonal needs a symmetric kernel, and a plan that is its own transpose.");
}

// Ranks with different plans would wait for each other for ever.
void check_agreement(const DistributedView& grid, const Kernel& kernel, const Plan& plan) {
  if (!grid.ranks().several()) return;
  const auto [left, top, right, bottom] = plan.boundaries;
  grid.ranks().check_same_problem(
      fmt::format("{} with boundaries {}{}{}{} on {}x{} cells of {} bytes, in tiles of {}x{}, {} deep",
                  kernel.name(), static_cast<int>(left), static_cast<int>(top), static_cast<int>(right),
                  static_cast<int>(bottom), grid.extent().width, grid.extent().height,
                  grid.view().cell_bytes(), plan.tile.width, plan.tile.height, plan.depth));
}

}  // namespace

Simulation::Simulation(runtime::Session& session, const DistributedView& grid, Kernel& kernel,
                       const Plan& plan, const std::optional<Loop>& loop) {
  if (grid.ranks().count() != session.ranks().count())
    throw std::invalid_argument("The grid must be made with the session's ranks.");
  if (plan.diagonal && (grid.ranks().several() || loop))
    throw std::invalid_argument("A diagonal needs the task graph, on one rank.");
  if (const Forms forms = kernel.forms();
      forms.read_only != nullptr && (loop || forms.overflow != nullptr || forms.symmetric ||
                                     forms.read_only->grid->blocks() != grid.blocks()))
    throw std::invalid_argument(
        "Read-only cells need the task graph, ghosts, no symmetry, and a grid that is cut alike.");
  check_plan(grid.extent(), kernel.forms(), plan);
  check_agreement(grid, kernel, plan);
  require_memory_to_simulate(session, grid.extent(), grid.view().cell_bytes(), kernel, plan);
  backend_ =
      loop ? make_loops(session, grid, kernel, plan, *loop) : make_task_graph(session, grid, kernel, plan);
}

Simulation::~Simulation() = default;

Outcome Simulation::advance(Index steps, const Controls& controls) {
  return backend_->advance(steps, controls);
}
bool Simulation::at_rest() const { return backend_->at_rest(); }
void Simulation::synchronise() { backend_->synchronise(); }
void Simulation::get(Index row, Index column, std::span<std::byte> cell) { backend_->get(row, column, cell); }

double simulation_bytes(const runtime::Session& session, Extent grid, Index cell_bytes, Kernel& kernel,
                        const Plan& plan) {
  const TaskSetup setup(session, grid, cell_bytes, kernel, plan);
  const Index tiles = setup.tiling.size();
  const Index handle_bytes = (2 + 2 * Index{kSides.size()}) * runtime::Handle::kOverheadBytes;
  return static_cast<double>(tiles) * handle_bytes + tile_memory_bytes(setup) +
         static_cast<double>(std::min(session.all_workers(), tiles)) *
             static_cast<double>(setup.scratch_bytes(setup.largest_on_cpu));
}

void require_memory_to_simulate(const runtime::Session& session, Extent grid, Index cell_bytes,
                                Kernel& kernel, const Plan& plan) {
  session.ranks().require_memory(simulation_bytes(session, grid, cell_bytes, kernel, plan),
                                 fmt::format("Advancing {}x{} cells in tiles of {}x{}", grid.width,
                                             grid.height, plan.tile.width, plan.tile.height));
}

}  // namespace scree::engine
