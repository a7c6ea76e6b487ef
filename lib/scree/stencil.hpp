// Your own stencil: the one header to include. docs/library.md is the manual.
//
//   struct Blur {
//     using Cell = float;
//     static constexpr int kRadius = 1;
//     Cell operator()(auto at) const { return (at(0, -1) + at(0, 1)) / 2; }  // at(rows down, columns right)
//   };
#pragma once

#if __cplusplus < 202002L
#error "Scree needs C++20: compile with -std=c++20."
#else

#include "scree/runtime/trace.hpp"
#include "scree/stencil/simulation.hpp"

namespace scree::stencil {

template <class Cell, class Rule>
struct Problem {
  Field<Cell>& field;  // advanced in place
  Rule rule;
};
template <class Cell, class Rule>
Problem(Field<Cell>&, Rule) -> Problem<Cell, Rule>;

using Result = Outcome;

// Advances the field in place. Throws InputError for bad options, and passes on what the rule throws.
template <class Cell, class Rule>
Outcome run(runtime::Session& session, Field<Cell>& field, const Rule& rule,
            const Options<Cell>& options = {}) {
  Outcome outcome;
  if constexpr (detail::is_rule_for<Rule, Cell>()) {
    outcome = detail::run(session, detail::FieldAccess::cells_of(field),
                          detail::form_of(rule, detail::boundaries_in(options)), detail::request_of(options));
  }
  return outcome;
}

template <class Cell, class Rule>
Result run(runtime::Session& session, const Problem<Cell, Rule>& problem, const Options<Cell>& options = {}) {
  return run(session, problem.field, problem.rule, options);
}

// The same in a session of its own, on all cores and GPUs of the field's ranks.
template <class Cell, class Rule>
Outcome run(Field<Cell>& field, const Rule& rule, const Options<Cell>& options = {}) {
  runtime::Session session({.ranks = field.ranks()});
  return run(session, field, rule, options);
}

}  // namespace scree::stencil

#endif
