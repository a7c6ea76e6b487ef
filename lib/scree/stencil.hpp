// Your own stencil: the one header to include. docs/library.md is the manual.
//
//   struct Blur {
//     using Cell = float;
//     static constexpr int kRadius = 1;
//     Cell operator()(auto at) const { return (at(0, -1) + at(0, 1)) / 2; }  // at(rows down, columns right)
//   };
#pragma once

#include "scree/geometry/error.hpp"
#include "scree/runtime/trace.hpp"
#include "scree/stencil/field.hpp"
#include "scree/stencil/form_of.hpp"
#include "scree/stencil/run.hpp"

namespace scree::stencil {

template <class Cell>
struct Options {
  std::optional<Index> steps = {};  // else until nothing changes
  Periodic periodic = {};
  Cell outside = {};  // every cell beyond an edge that is not periodic
  // These two change only the time. They are brought within what the radius and the grid allow.
  std::optional<Extent> tile = {};
  std::optional<Index> depth = {};   // steps a task
  engine::Keeper* keeper = nullptr;  // for checkpoints
};

// Advances the field in place. Throws InputError for bad options, and passes on what the rule throws.
template <class Cell, class Rule>
Outcome run(runtime::Session& session, Field<Cell>& field, const Rule& rule,
            const Options<Cell>& options = {}) {
  const detail::Request request{options.steps, options.periodic, options.tile, options.depth, options.keeper};
  Outcome outcome;
  if constexpr (detail::is_rule_for<Rule, Cell>()) {
    const detail::Form form = detail::form_of(rule, options.outside);
    outcome = detail::run(session, detail::FieldAccess::cells_of(field), form, request);
  }
  return outcome;
}

// The same in a session of its own, on all cores and GPUs of the field's ranks.
template <class Cell, class Rule>
Outcome run(Field<Cell>& field, const Rule& rule, const Options<Cell>& options = {}) {
  runtime::Session session({.ranks = field.ranks()});
  return run(session, field, rule, options);
}

}  // namespace scree::stencil
