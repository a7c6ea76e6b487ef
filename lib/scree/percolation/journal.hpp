// Lets a series of lattices be watched, saved and resumed.
//
// A checkpoint holds every observation so far, and the one lattice that is under way. A resumed run goes
// through the same series, and is given those observations in place of running for them.
#pragma once

#include "scree/engine/hooks.hpp"
#include "scree/percolation/observe.hpp"

namespace scree::percolation {

class Journal {
 public:
  explicit Journal(engine::Hooks hooks);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  // As percolation::follow. Only the updates made in this process count.
  History follow(runtime::Session& session, Lattice& lattice, const Model& model, std::span<const Index> rows,
                 const Settings& settings, const Progress& progress);

  // Saves all that was observed.
  void close() const { hooks_.save(/*always=*/true); }

 private:
  // All that a checkpoint holds. docs/checkpoints.md lists the arrays.
  struct State {
    std::vector<double> observations;
    Lattice* lattice = nullptr;  // that is under way

    void transfer(engine::Archive& archive);
  };
  class LatticeRun;

  // With that lattice, or none. A resumed run's is read now.
  void attach(Lattice* lattice);

  const engine::Hooks hooks_;
  State state_;
  std::size_t replayed_ = 0;  // of the observations
  engine::Registration saved_;
};

}  // namespace scree::percolation
