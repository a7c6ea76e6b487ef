// Lets a series of lattices be watched, saved and resumed.
//
// A checkpoint holds every observation so far, and the one lattice that is under way. A resumed run goes
// through the same series, and is given those observations in place of running for them.
#pragma once

#include <deque>

#include "scree/engine/watch.hpp"
#include "scree/percolation/observe.hpp"

namespace scree::percolation {

class Journal {
 public:
  explicit Journal(engine::Watch watch);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  // As percolation::follow. Only the updates made in this process count.
  History follow(runtime::Session& session, Lattice& lattice, const Model& model, std::span<const Index> rows,
                 const Settings& settings, const Progress& progress);

  // Saves all that was observed.
  void close() const { watch_.rest(true); }

 private:
  engine::Scene scene(const Lattice& lattice, bool is_last);

  const engine::Watch watch_;
  std::vector<double> entries_;
  std::size_t replayed_ = 0;
  engine::Kept kept_;
  std::deque<std::vector<io::Pixel>> latest_rows_;  // of replica 0
};

}  // namespace scree::percolation
