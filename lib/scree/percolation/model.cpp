#include "scree/percolation/model.hpp"

#include <fmt/format.h>

#include "scree/geometry/error.hpp"

namespace scree::percolation {

Kind kind_named(const std::string& name) {
  for (const Kind kind : {Kind::site, Kind::bond, Kind::domany_kinzel}) {
    if (name == name_of(kind)) return kind;
  }
  throw InputError(fmt::format("There is no model '{}'; choose site, bond or dk.", name));
}

std::string name_of(Kind kind) { return kind == Kind::site ? "site" : kind == Kind::bond ? "bond" : "dk"; }

Thresholds thresholds_of(const Model& model) {
  if (model.p2.has_value() != (model.kind == Kind::domany_kinzel)) {
    throw InputError(model.p2 ? "Only the dk model has a p2."
                              : "The dk model needs a p2, for sites with two wet parents.");
  }
  const Thresholds thresholds{model.kind, {model.p, model.p2.value_or(model.p)}, model.seed};
  for (const double p : thresholds.chances) {
    if (!(p >= 0 && p <= 1)) throw InputError(fmt::format("A probability must be from 0 to 1, not {}.", p));
  }
  return thresholds;
}

Thresholds torus_thresholds_of(const Model& model) {
  if (model.kind == Kind::domany_kinzel)
    throw InputError("The dk model is only for 1+1 dimensions; on a torus, choose site or bond.");
  return thresholds_of(model);
}

}  // namespace scree::percolation
