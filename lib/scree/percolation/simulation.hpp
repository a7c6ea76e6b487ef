// Takes a lattice down its rows.
#pragma once

#include <functional>

#include "scree/percolation/lattice.hpp"
#include "scree/percolation/model.hpp"
#include "scree/percolation/plan.hpp"

namespace scree::percolation {

// Called on the caller's thread, up to about ten times a second.
using Progress = std::function<void(Index row)>;

// Throws InputError unless a lattice can go this deep.
void check_height(Index rows);

// Advances to `row`. What comes out depends only on the model, the width and the start: not on the settings,
// on where earlier calls stopped, or on the number of other replicas. Returns the site updates made, which
// leaves out tiles that were dead. A pause leaves the lattice at an earlier row. Throws InputError.
double advance_to(runtime::Session& session, Lattice& lattice, const Model& model, Index row,
                  const Settings& settings = {}, const Progress& progress = {},
                  const engine::PauseTest& wants_pause = {});

}  // namespace scree::percolation
