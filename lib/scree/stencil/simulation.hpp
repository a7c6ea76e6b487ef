// A rule at work on a field, over any number of calls.
#pragma once

#include "scree/geometry/error.hpp"
#include "scree/stencil/field.hpp"
#include "scree/stencil/form_of.hpp"
#include "scree/stencil/run.hpp"

namespace scree::stencil {

template <class Cell>
struct Options {
  std::optional<Index> steps = {};  // in all; else until nothing changes
  // A short way to give the usual boundaries.
  Periodic periodic = {};
  Cell outside = {};  // every cell beyond an edge that is not periodic
  // These two change only the time. They are brought within what the radius and the grid allow.
  std::optional<Extent> tile = {};
  std::optional<Index> depth = {};         // steps a task
  engine::Checkpointer* keeper = nullptr;  // for checkpoints
  // One for each side, in place of `periodic` and `outside`.
  std::optional<Boundaries<Cell>> boundaries = {};
};

namespace detail {

template <class Cell>
Request request_of(const Options<Cell>& options) {
  return {options.steps, options.tile, options.depth, options.keeper};
}

template <class Cell>
Boundaries<Cell> boundaries_in(const Options<Cell>& options) {
  if (options.boundaries && (options.periodic.columns || options.periodic.rows))
    throw InputError("Give either `boundaries` or `periodic`, not both.");
  return options.boundaries ? *options.boundaries : boundaries_of(options.periodic, options.outside);
}

}  // namespace detail

// Between calls the tiles stay where they last ran. The field's own calls fetch what they need of them, and
// it is up to date once the simulation has gone. The session and the field must outlive it. Every rank must
// make the same calls.
template <class Cell, class Rule>
class Simulation {
 public:
  // Throws InputError for bad options. With a checkpoint to resume, the field takes its cells.
  Simulation(runtime::Session& session, Field<Cell>& field, Rule rule, const Options<Cell>& options = {})
      : rule_(std::move(rule)) {
    if constexpr (detail::is_rule_for<Rule, Cell>()) {
      any_ = detail::make_simulation(session, detail::FieldAccess::cells_of(field),
                                     detail::form_of(rule_, detail::boundaries_in(options)),
                                     detail::request_of(options));
    }
  }
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  // Takes that many more steps, or fewer at rest or at the options' `steps`. Passes on what the rule throws.
  Outcome advance(Index steps) { return any_->advance(steps); }
  // Those that changed a cell, over all calls, and before the checkpoint if there was one.
  Index steps() const { return any_->steps(); }
  // Writes a checkpoint now, if the options have a checkpointer.
  void save() { any_->save(); }

  // Only a field that wraps the caller's memory needs these. Call the first before reading that memory, and
  // the second before changing it.
  void synchronise() { any_->synchronise(); }
  void release() { any_->release(); }

 private:
  const Rule rule_;
  std::unique_ptr<detail::AnySimulation> any_;
};

}  // namespace scree::stencil
