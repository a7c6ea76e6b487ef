// The rule and its probabilities.
#pragma once

#include <optional>
#include <string>

#include "codelets/percolation/tile.hpp"

namespace scree::percolation {

struct Model {
  Kind kind = Kind::site;
  double p = 0;                   // for Domany-Kinzel, with one wet parent
  std::optional<double> p2 = {};  // Domany-Kinzel only: with two
  std::uint64_t seed = 0;
};

// site, bond or dk. Throws InputError for another name.
Kind kind_named(const std::string& name);
std::string name_of(Kind kind);

// Throws InputError for a probability outside [0, 1], or a p2 that is missing or has no place.
Thresholds thresholds_of(const Model& model);
// The same in 2+1 dimensions, where there is no Domany-Kinzel.
Thresholds torus_thresholds_of(const Model& model);

}  // namespace scree::percolation
