// Chooses the tiles and the depth.
#pragma once

#include "scree/engine/engine.hpp"
#include "scree/stencil/run.hpp"

namespace scree::stencil::detail {

// A periodic axis must be at least a radius long. The plan has no step limit.
engine::Plan make_plan(const runtime::Session& session, Extent grid, const Form& form,
                       const Request& request);

}  // namespace scree::stencil::detail
