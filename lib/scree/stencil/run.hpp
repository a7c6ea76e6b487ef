// Runs a Form on the engine.
#pragma once

#include "scree/engine/checkpointer.hpp"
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
  std::optional<Extent> tile = {};
  std::optional<Index> depth = {};
  engine::Checkpointer* checkpointer = nullptr;
};

// A stencil::Simulation with its types forgotten.
class AnySimulation : public TileHolder {
 public:
  virtual Outcome advance(Index steps) = 0;
  virtual Index steps() const = 0;
  virtual void save() = 0;
};

std::unique_ptr<AnySimulation> make_simulation(runtime::Session& session, Cells& cells, Form form,
                                               const Request& request);

Outcome run(runtime::Session& session, Cells& cells, Form form, const Request& request);

}  // namespace detail
}  // namespace scree::stencil
