// Whether a rule is what the engine takes it for: pure, and the same on all ranks.
#pragma once

#include "scree/stencil/run.hpp"

namespace scree::stencil::detail {

// This rank's blocks of a run's fields, at that step.
struct RuleInput {
  Shape shape;
  Piece cells;
  Piece read_only;
  Index step = 0;
};

// A rule's members may be addresses, which differ between ranks that agree. So every rank applies its rule to
// the same few neighbourhoods of the field. Throws InputError on all if the results, the fixed boundaries or
// the requests differ.
void check_same_rule(const runtime::Ranks& ranks, const Form& form, const Request& request,
                     const RuleInput& input);

// A rule with a generator of its own may leave a field alone for one step by luck. So this tries a few cells
// many times over, for some hundredths of a second. Throws InputError.
void check_pure(const Form& form, const RuleInput& input);

[[noreturn]] void refuse_impure_rule();

}  // namespace scree::stencil::detail
