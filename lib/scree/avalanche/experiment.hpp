// Grains are dropped on a pile, one at a time. This is all that decides its result.
#pragma once

#include <optional>

#include "codelets/avalanche/toppler.hpp"
#include "scree/geometry/lattice.hpp"

namespace scree::avalanche {

enum class Model {
  btw,    // the Abelian sandpile of Bak, Tang and Wiesenfeld
  manna,  // a cell with 2 or more sends 2 grains, each to a random neighbour
  oslo,   // slopes on one row of cells, driven at the first
};

// Throws InputError for an unknown name.
Model model_named(const std::string& name);
std::string name_of(Model model);

// The chains are independent piles, and take turns: drop d falls on chain d mod `chains`.
struct Experiment {
  Extent cells;
  Index drops = 1;
  Index chains = 1;
  std::uint64_t seed = 0;
  std::optional<Site> at = {};  // else each grain falls on a live cell at random
  Model model = Model::btw;
  Connectivity connectivity = {};
  std::vector<Site> sinks = {};

  LatticeGraph graph() const { return {connectivity, cells}; }
  bool is_square_btw() const { return model == Model::btw && connectivity.is_open_square() && sinks.empty(); }
  // A cell at rest has fewer grains than this.
  int stable_heights() const {
    return model == Model::btw ? connectivity.degree() : model == Model::manna ? 2 : 3;
  }
};

struct Drop {
  Index number = 0;
  Site site;
  Avalanche avalanche;

  bool operator==(const Drop&) const = default;
};

// Throws InputError.
void check_experiment(const Experiment& experiment);

// Enough to share out and to give errors, but few enough that their starts cost little. Throws InputError.
Index default_chains(Extent cells, Index drops);
// The same for any model, whose own `chains` are not read.
Index default_chains(Experiment experiment);

// All of it, in words.
std::string description_of(const Experiment& experiment);

}  // namespace scree::avalanche
