// Your own stencil: the one header to include. docs/stencils.md is the manual.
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

// These advance the fields in place. They throw InputError for bad options, and pass on what the rule throws.
template <int kDimensions, class Written, class Read, class Rule>
Outcome run(runtime::Session& session, const Fields<kDimensions, Written, Read>& all, const Rule& rule,
            const detail::OptionsFor<kDimensions, Rule>& options = {}) {
  return detail::start_with(detail::run, session, all, rule, options);
}

template <class Cell, class Rule>
Outcome run(runtime::Session& session, Field<Cell>& field, const Rule& rule,
            const Options<Cell>& options = {}) {
  return detail::start_with(detail::run, session, stencil::fields(field), rule, options);
}

template <class Cell, class Rule>
Outcome run(runtime::Session& session, Field3D<Cell>& field, const Rule& rule,
            const Options3D<Cell>& options = {}) {
  return detail::start_with(detail::run, session, stencil::fields(field), rule, options);
}

template <class Cell, class Rule>
Result run(runtime::Session& session, const Problem<Cell, Rule>& problem, const Options<Cell>& options = {}) {
  return run(session, problem.field, problem.rule, options);
}

// The same in a session of its own, on all cores and GPUs of the field's ranks.
template <int kDimensions, class Written, class Read, class Rule>
Outcome run(const Fields<kDimensions, Written, Read>& all, const Rule& rule,
            const detail::OptionsFor<kDimensions, Rule>& options = {}) {
  runtime::Session session({.ranks = all.ranks()});
  return run(session, all, rule, options);
}

template <class Cell, class Rule>
Outcome run(Field<Cell>& field, const Rule& rule, const Options<Cell>& options = {}) {
  runtime::Session session({.ranks = field.ranks()});
  return run(session, field, rule, options);
}

template <class Cell, class Rule>
Outcome run(Field3D<Cell>& field, const Rule& rule, const Options3D<Cell>& options = {}) {
  return run(stencil::fields(field), rule, options);
}

}  // namespace scree::stencil

#endif
