// What a rule's kernel tells the planner.
#pragma once

#include "scree/engine/plan.hpp"
#include "scree/stencil/run.hpp"

namespace scree::stencil::detail {

// For calls of that many steps. A periodic axis must be at least a radius long.
engine::Plan make_plan(const runtime::Session& session, const engine::DistributedView& grid, const Form& form,
                       const Request& request, Index steps);

}  // namespace scree::stencil::detail
