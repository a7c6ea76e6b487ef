// Directed percolation: the one header to include. docs/library.md is the manual.
//
//   auto done = scree::percolation::run(session, {.model = {.p = 0.7055}, .width = 4096, .rows = {10, 100,
//   1000}});
#pragma once

#if __cplusplus < 202002L
#error "Scree needs C++20: compile with -std=c++20."
#else

#include "scree/geometry/error.hpp"
#include "scree/percolation/critical.hpp"
#include "scree/percolation/picture.hpp"
#include "scree/runtime/trace.hpp"

namespace scree::percolation {

struct Problem {
  Model model;
  Index width = 1;
  Index replicas = 1;
  Start start = Start::full;
  std::vector<Index> rows = {};  // to observe, in rising order; see `logarithmic_rows`
  // In place of the model's p: a lattice for each of these.
  std::vector<double> sweep = {};
  // For 2+1 dimensions: a row is a torus of so many lines, each `width` sites round.
  std::optional<Index> torus_lines = {};
  // Also the density of every row up to the last of `rows`, which costs far less than observing them all.
  // Only the CPU's kernels count it, and checkpoints don't hold it.
  bool counts_every_row = false;
};

struct Options {
  Settings settings = {};
  // Called on the caller's thread, up to about ten times a second. Lattices count from 0.
  std::function<void(Index lattice, Index row)> progress = {};
  engine::Hooks watch = {};
};

struct Result {
  struct OfLattice {
    double p = 0;
    History history;
    std::vector<double> densities = {};  // from row 0, if they were counted
  };
  std::vector<OfLattice> lattices;
};

// Throws InputError for a bad problem or options, or too little memory.
Result run(runtime::Session& session, const Problem& problem, const Options& options = {});

}  // namespace scree::percolation

#endif
