// What a checkpoint of a rule's run holds. Read-only fields and sources are part of the problem instead.
#pragma once

#include "scree/stencil/run.hpp"

namespace scree::stencil::detail {

struct State {
  const Form& form;
  const Request& request;
  engine::DistributedView cells;
  Index steps = 0;  // as an Outcome counts them
  Index field_step = 0;
  bool is_at_rest = false;  // as a reduction found

  // Throws InputError for a checkpoint of another seed, or of other probes or another kind of reduction.
  void transfer(engine::Archive& archive);
};

}  // namespace scree::stencil::detail
