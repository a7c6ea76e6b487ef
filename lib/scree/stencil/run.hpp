// Runs a Form on the engine.
#pragma once

#include "scree/engine/checkpointer.hpp"
#include "scree/engine/plan.hpp"
#include "scree/geometry/tiling.hpp"
#include "scree/runtime/session.hpp"
#include "scree/stencil/cells.hpp"
#include "scree/stencil/points.hpp"
#include "scree/stencil/reduction.hpp"
#include "scree/stencil/tile_steps.hpp"

namespace scree::stencil {

struct Outcome {
  // That changed a cell. All count if the rule uses the step or chance, or there are sources, probes or a
  // reduction.
  Index steps = 0;
  bool at_rest = false;  // a step changed nothing, so no later one would
};

namespace detail {

struct Request {
  std::optional<Index> steps = {};
  std::optional<Triple> tile = {};
  std::optional<Index> depth = {};
  engine::Checkpointer* checkpointer = nullptr;
  std::uint64_t seed = 0;
  std::vector<Place> sources = {};
  AmountOf amount_of = {};
  Recording* recording = nullptr;
  Reduction* reduction = nullptr;
  engine::ProgressCallback progress = {};
};

// A stencil::Simulation with its types forgotten.
class AnySimulation : public TileHolder {
 public:
  virtual Outcome advance(Index steps) = 0;
  virtual Index steps() const = 0;
  virtual void save() = 0;
};

std::unique_ptr<AnySimulation> make_simulation(runtime::Session& session, const FieldList& fields, Form form,
                                               Request request);

Outcome run(runtime::Session& session, const FieldList& fields, Form form, Request request);

}  // namespace detail
}  // namespace scree::stencil
