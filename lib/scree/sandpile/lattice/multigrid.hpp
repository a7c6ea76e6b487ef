// A multigrid cycle for the Laplacian of any lattice and domain. It is symmetric and positive, but its coarse
// problems only approximate the sinks, so it needs conjugate gradients round it.
#pragma once

#include <optional>

#include "scree/sandpile/domain.hpp"
#include "scree/sandpile/lattice/transfer.hpp"

namespace scree::sandpile::lattice {

class Multigrid {
 public:
  Multigrid(runtime::Session& session, const Domain& domain, Extent cells);

  View<float> load() const { return levels_.front().load.view(); }
  // Sets that from the load. It is 0 on the sinks.
  void run() { run(0); }
  View<float> solution() const { return levels_.front().u.view(); }

 private:
  struct Level {
    LatticeGraph graph;
    std::vector<Bond> bonds;
    float total_weight = 0;  // of a cell's bonds
    Field<float> gain;       // 1 / (that + the cell's leak to sinks between the cells); 0 on a sink
    Field<float> load, u, spare;
    std::optional<Transfer> down = {}, up = {};  // to and from the next
  };

  Level make_level(const LatticeGraph& graph, std::vector<Bond> bonds) const;
  void add_coarser_level();
  // Sets each spare cell to `use(its u, its Jacobi step, its gain)`.
  template <class Use>
  void sweep_into_spare(Level& level, const char* name, const Use& use) const;
  void relax(Level& level, float damping) const;
  void run(std::size_t index);

  runtime::Session& session_;
  std::vector<Level> levels_;  // finest first
};

}  // namespace scree::sandpile::lattice
