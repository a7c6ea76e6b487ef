// Finds the critical point from simulation alone.
//
// Only there does the density of a full row fall as a power of time, so only there is log density straight
// against log time. The search finds the p at which its bend is zero, on ever deeper lattices.
#pragma once

#include "scree/engine/hooks.hpp"
#include "scree/percolation/observe.hpp"

namespace scree::percolation {

// Each error is the standard error, plus how far the value moves when earlier rows are used.
struct CriticalPoint {
  Estimate p_c;
  Estimate delta;    // density ~ t^-delta, from a full row
  Estimate theta;    // wet sites ~ t^theta, from one
  Index height = 0;  // of the deepest lattices
  double updates = 0;
};

struct Search {
  double effort = 1;  // times the default work; 200 times buys a digit
  Settings settings = {};
  std::function<void(double fraction, double p)> progress = {};
  engine::Hooks watch = {};  // for checkpoints; nothing is shown
  // For 2+1 dimensions. The search takes larger tori where it needs them.
  std::optional<Extent> least_torus = {};
};

// The model's p is not used. Throws InputError, or std::runtime_error if no transition shows.
CriticalPoint find_critical(runtime::Session& session, const Model& model, const Search& search = {});

}  // namespace scree::percolation
