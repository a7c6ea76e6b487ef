// What a row looks like over the replicas, and a run that looks at logarithmic times.
#pragma once

#include <vector>

#include "scree/percolation/simulation.hpp"

namespace scree::percolation {

struct Estimate {
  double value = 0;
  std::optional<double> error = {};  // one standard error; there is none from a single replica
};

struct Observation {
  Index row = 0;
  Estimate density;
  Estimate survival;
  // From a single site, while any survives: the root mean square distance of the wet sites from the axis of
  // the cone, the short way round the ring.
  std::optional<Estimate> spread;
};

Observation observe(const Lattice& lattice);

// 0, then ten rows a decade, then `last`.
std::vector<Index> logarithmic_rows(Index last);

struct History {
  std::vector<Observation> observations;
  double updates = 0;
};

// Advances to each of `rows`, which must not fall, and observes it.
History follow(runtime::Session& session, Lattice& lattice, const Model& model, std::span<const Index> rows,
               const Settings& settings = {}, const Progress& progress = {});

}  // namespace scree::percolation
