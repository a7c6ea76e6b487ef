#include "scree/percolation/descent.hpp"

#include <fmt/format.h>

#include "codelets/percolation/chance.hpp"
#include "scree/geometry/error.hpp"
#include "scree/percolation/torus_kernel.hpp"

namespace scree::percolation {
namespace {

std::unique_ptr<PercolationKernel> kernel_for(const Lattice& lattice, const Model& model) {
  lattice.ranks().check_same_problem(fmt::format("percolation {} wide with p {}, p2 {} and seed {}",
                                                 lattice.ring().width(), model.p, model.p2.value_or(0),
                                                 model.seed));
  const auto lines = lattice.torus_lines();
  auto kernel =
      lines ? std::make_unique<TorusKernel>(torus_thresholds_of(model), lattice.ring(), *lines, lattice.row)
            : std::make_unique<PercolationKernel>(thresholds_of(model), lattice.ring(), lattice.row);
  kernel->count_wet_sites_in(lattice.wet_sites);
  return kernel;
}

Index lines_of(const Lattice& lattice) {
  return divide_up(lattice.replicas(), lattice.ring().replicas_in_line());
}

}  // namespace

Descent::Descent(runtime::Session& session, Lattice& lattice, const Model& model, const Settings& settings,
                 Index last_row)
    : lattice_(lattice),
      kernel_(kernel_for(lattice, model)),
      // A job of no rows is left to the cores.
      plan_(make_plan(lattice.ring(), lines_of(lattice), settings, session, model,
                      lattice.wet_sites.empty() ? last_row - lattice.row : 0, lattice.torus_lines())),
      simulation_(session, lattice.grid(), *kernel_, plan_) {}

Descent::~Descent() = default;

bool Descent::advance_to(Index row, const engine::Controls& controls) {
  check_height(row);
  if (!lattice_.wet_sites.empty() && row >= std::ssize(lattice_.wet_sites))
    throw InputError("The lattice's wet_sites need an entry for every row.");
  if (row < lattice_.row) throw InputError("A lattice can't go back to an earlier row.");
  // A long run first gets to the end of its random streams, so that its tasks need not skip into theirs.
  if (row - lattice_.row > 4 * plan_.depth && lattice_.row % kStreamRows != 0)
    row = std::min(row, round_up(lattice_.row, kStreamRows));
  const engine::Outcome outcome = simulation_.advance(row - lattice_.row, controls);
  lattice_.row = outcome.paused ? lattice_.row + outcome.steps_taken : row;
  return outcome.paused;
}

double Descent::updates() const {
  return lattice_.ranks().sum(kernel_->line_updates() * static_cast<double>(lattice_.replicas()) /
                              static_cast<double>(lines_of(lattice_)));
}

}  // namespace scree::percolation
