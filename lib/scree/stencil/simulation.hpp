// A rule at work on its fields, over any number of calls.
#pragma once

#include "scree/geometry/error.hpp"
#include "scree/stencil/fields.hpp"
#include "scree/stencil/options.hpp"
#include "scree/stencil/run.hpp"

namespace scree::stencil {

namespace detail {

template <class Rule>
struct CellOfRule {
  using Type = char;  // so that the error is the one that says what to write
};
template <NamesCell Rule>
struct CellOfRule<Rule> {
  using Type = typename Rule::Cell;
};

template <int kDimensions, class Cell>
using OptionsIn = std::conditional_t<kDimensions == 2, Options<Cell>, Options3D<Cell>>;
template <int kDimensions, class Rule>
using OptionsFor = OptionsIn<kDimensions, typename CellOfRule<Rule>::Type>;

inline Triple triple_of(Extent extent) { return {extent.width, extent.height, 1}; }

template <class AnyOptions>
Request request_of(const AnyOptions& options) {
  Request request{.steps = options.steps,
                  .depth = options.depth,
                  .checkpointer = options.keeper,
                  .seed = options.seed,
                  .recording = recording_of(options.probes),
                  .reduction = options.reduction};
  if (options.tile) request.tile = triple_of(*options.tile);
  for (const auto& source : options.sources) {
    if (!source.amount) throw InputError("A source needs a function that gives its amount.");
    request.sources.push_back(source.place);
  }
  if (options.sources.empty()) return request;
  request.amount_of = [sources = options.sources](Index source, Index step, std::byte* cell) {
    const auto amount = sources[source].amount(step);
    std::memcpy(cell, &amount, sizeof(amount));
  };
  return request;
}

template <class Cell>
Boundaries3D<Cell> boundaries_in(const Options<Cell>& options) {
  if (options.boundaries && (options.periodic.columns || options.periodic.rows))
    throw InputError("Give either `boundaries` or `periodic`, not both.");
  const auto [left, top, right, bottom] =
      options.boundaries ? *options.boundaries : boundaries_of(options.periodic, options.outside);
  return {left, right, top, bottom};
}

template <class Cell>
Boundaries3D<Cell> boundaries_in(const Options3D<Cell>& options) {
  return options.boundaries ? *options.boundaries
                            : Boundaries3D<Cell>::all(Boundary<Cell>::fixed(options.outside));
}

// `start` is `run` or `make_simulation`.
template <class Started, int kDimensions, class Written, class Read, class Rule, class AnyOptions>
Started start_with(Started (*start)(runtime::Session&, const FieldList&, Form, Request),
                   runtime::Session& session, const Fields<kDimensions, Written, Read>& all, const Rule& rule,
                   const AnyOptions& options) {
  if constexpr (is_rule_for<Rule, kDimensions, Written, Read>()) {
    using S = typename StencilFor<Rule, kDimensions, Read>::Type;
    return start(session, all.list, form_of<S>(rule, boundaries_in(options)), request_of(options));
  } else {
    return {};
  }
}

}  // namespace detail

// Between calls the tiles stay where they last ran. A field's own calls fetch what they need of them, and it
// is up to date once the simulation has gone. The session and the fields must outlive it. Every rank must
// make the same calls.
template <class Cell, class Rule>
class Simulation {
 public:
  // These throw InputError for bad options. With a checkpoint to resume, the fields take its cells.
  Simulation(runtime::Session& session, Field<Cell>& field, Rule rule, const Options<Cell>& options = {})
      : Simulation(session, stencil::fields(field), std::move(rule), options) {}
  Simulation(runtime::Session& session, Field3D<Cell>& field, Rule rule, const Options3D<Cell>& options = {})
      : Simulation(session, stencil::fields(field), std::move(rule), options) {}
  template <int kDimensions, class Written, class Read>
  Simulation(runtime::Session& session, const Fields<kDimensions, Written, Read>& all, Rule rule,
             const detail::OptionsIn<kDimensions, Cell>& options = {})
      : rule_(std::move(rule)),
        any_(detail::start_with(detail::make_simulation, session, all, rule_, options)) {}
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  // Takes that many more steps; or fewer at rest, at the tolerance, or at the options' `steps`. Passes on
  // what the rule throws.
  Outcome advance(Index steps) { return any_->advance(steps); }
  // As an Outcome counts them, over all calls, and before the checkpoint if there was one.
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

template <int kDimensions, class Written, class Read, class Rule>
Simulation(runtime::Session&, const Fields<kDimensions, Written, Read>&, Rule,
           const detail::OptionsFor<kDimensions, Rule>& = {})
    -> Simulation<typename detail::CellOfRule<Rule>::Type, Rule>;

}  // namespace scree::stencil
