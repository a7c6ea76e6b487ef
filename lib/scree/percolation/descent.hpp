// A lattice on its way down, over any number of calls.
#pragma once

#include "scree/engine/simulation.hpp"
#include "scree/percolation/simulation.hpp"

namespace scree::percolation {

class PercolationKernel;

class Descent {
 public:
  // Throws InputError.
  Descent(runtime::Session& session, Lattice& lattice, const Model& model, const Settings& settings,
          Index last_row);
  Descent(const Descent&) = delete;
  Descent& operator=(const Descent&) = delete;
  ~Descent();

  // Goes some way towards `row`, and sets the lattice's. Returns whether it was paused. Progress counts from
  // the present row.
  bool advance_to(Index row, const engine::Controls& controls);
  // Brings the lattice's words up to date.
  void synchronise() { simulation_.synchronise(); }
  // Of sites, on all ranks. Tiles that were dead don't count.
  double updates() const;

 private:
  Lattice& lattice_;
  const std::unique_ptr<PercolationKernel> kernel_;
  const engine::Plan plan_;
  engine::Simulation simulation_;
};

}  // namespace scree::percolation
