// Runs a Form on the engine.
#pragma once

#include "scree/engine/keeper.hpp"
#include "scree/geometry/tiling.hpp"
#include "scree/runtime/session.hpp"
#include "scree/stencil/cells.hpp"
#include "scree/stencil/form.hpp"

namespace scree::stencil {

struct Outcome {
  Index steps = 0;       // that changed a cell
  bool at_rest = false;  // the step after those was taken too, and changed nothing
};

namespace detail {

struct Request {
  std::optional<Index> steps = {};
  Periodic periodic = {};
  std::optional<Extent> tile = {};
  std::optional<Index> depth = {};
  engine::Keeper* keeper = nullptr;
};

Outcome run(runtime::Session& session, Cells& cells, const Form& form, const Request& request);

}  // namespace detail
}  // namespace scree::stencil
