// One number from the cells before and after a step, and a run that stops when it is small.
#pragma once

#include <optional>
#include <vector>

#include "scree/geometry/rect.hpp"

namespace scree::stencil {

// Of the rule's `double residual(Cell old, Cell next) const` over all cells. For a number as the cell, that
// is |next - old| unless the rule says otherwise.
struct Reduction {
  enum Kind {
    maximum,
    sum,  // exact, and rounded once
  };
  struct Value {
    Index step = 0;  // the field's, after the step that it is of
    double value = 0;
  };

  Kind kind = maximum;
  std::optional<double> tolerance = {};  // the run stops at the first value that is no greater
  // It is taken when the field's step becomes a multiple of this. All tiles wait for each other then.
  Index every = 100;

  std::vector<Value> values = {};  // every rank gets them

  bool is_met() const { return tolerance && !values.empty() && values.back().value <= *tolerance; }
};

}  // namespace scree::stencil
