#include "scree/percolation/simulation.hpp"

#include <fmt/format.h>

#include "codelets/percolation/chance.hpp"
#include "scree/geometry/error.hpp"
#include "scree/percolation/descent.hpp"

namespace scree::percolation {

void check_height(Index rows) {
  if (rows > kMostRows) throw InputError(fmt::format("The height can be at most 2^48, not {}.", rows));
}

double advance_to(runtime::Session& session, Lattice& lattice, const Model& model, Index row,
                  const Settings& settings, const Progress& progress, const engine::PauseTest& wants_pause) {
  Descent descent(session, lattice, model, settings, row);
  const auto report = [&](const engine::Progress& done) {
    if (progress) progress(lattice.row + done.steps);
  };
  for (bool paused = false; lattice.row != row && !paused;)
    paused = descent.advance_to(row, {report, wants_pause});
  descent.synchronise();
  return descent.updates();
}

}  // namespace scree::percolation
