// Random jobs through the library, against the reference. Every rank draws the same ones.
#pragma once

#include <sstream>

#include "scree/stencil.hpp"
#include "tests/stencil/reference.hpp"
#include "tests/stencil/rules.hpp"

namespace scree::test {

template <class Rule>
stencil::Field<typename Rule::Cell> field_of(const PlainStencil<Rule>& plain,
                                             const runtime::Ranks& ranks = {}) {
  return {plain.extent, [&](Index row, Index column) { return plain.at(row, column); }, ranks};
}

template <class Cell>
bool holds_cells(const stencil::Field<Cell>& field, const std::vector<Cell>& wanted) {
  std::vector<Cell> cells;
  field.read_rows([&](Index /*row*/, auto row) { cells.insert(cells.end(), row.begin(), row.end()); });
  return field.ranks().of_first(cells == wanted);
}

// Whether a simulation follows the reference through a few calls, with cells read and changed between them.
template <class Rule>
bool follows_in_calls(runtime::Session& session, Random& random, PlainStencil<Rule> plain,
                      stencil::Options<typename Rule::Cell> options) {
  auto field = field_of(plain, session.ranks());
  options.steps = {};
  bool right = true;
  {
    stencil::Simulation simulation(session, field, Rule(), options);
    for (Index calls = random.between(1, 4); calls > 0; --calls) {
      const Index asked = random.pick<Index>({0, 1, 1, 3, 20});
      const Index steps = plain.run(asked);
      const stencil::Outcome outcome = simulation.advance(asked);
      const Index row = random.between(0, plain.extent.height - 1);
      const Index column = random.between(0, plain.extent.width - 1);
      auto& cell = plain.cells[row * plain.extent.width + column];
      right = field.get(row, column) == cell && outcome.steps == steps &&
              outcome.at_rest == (steps < asked) && right;
      if (random.one_in(3)) right = holds_cells(field, plain.cells) && right;
      if (random.one_in(4)) field.set(row, column, cell = Rule::any_cell(random));
    }
  }
  return holds_cells(field, plain.cells) && right;
}

// Describes the first job that went wrong. Empty if none did.
template <class Rule>
std::string first_wrong_stencil(runtime::Session& session, Index jobs, std::uint64_t seed = 1) {
  Random random(seed);
  for (Index job = 0; job < jobs; ++job) {
    const auto side = [&] { return random.between(1, random.pick<Index>({3, 20, 20, 90})); };
    PlainStencil<Rule> plain(random, {side(), side()}, {random.one_in(2), random.one_in(2)});
    stencil::Options<typename Rule::Cell> options{.periodic = plain.periodic, .outside = plain.outside};
    if (random.one_in(2)) {
      plain.vary_sides(random);
      options = {.boundaries = plain.sides};
    }
    // Between mirrors, a rule need never come to rest.
    if (std::is_floating_point_v<typename Rule::Cell> || options.boundaries || random.one_in(2))
      options.steps = random.between(0, 30);
    const auto part = [&](Index length) { return random.between(divide_up(length, 6), length + 1); };
    if (!random.one_in(5)) options.tile = {part(plain.extent.width), part(plain.extent.height)};
    if (!random.one_in(5)) options.depth = random.between(1, 12);

    if (!follows_in_calls(session, random, plain, options))
      return "job " + std::to_string(job) + ", in several calls";
    auto field = field_of(plain, session.ranks());
    const stencil::Outcome outcome = stencil::run(session, field, Rule(), options);
    const Index limit = options.steps.value_or(INT64_MAX);
    const Index steps = plain.run(limit);
    if (holds_cells(field, plain.cells) && outcome.steps == steps && outcome.at_rest == (steps < limit))
      continue;
    std::ostringstream text;
    text << "job " << job << ", " << plain.extent.width << 'x' << plain.extent.height << ", periodic "
         << plain.periodic.columns << plain.periodic.rows << ", tile "
         << options.tile.value_or(Extent{}).width << 'x' << options.tile.value_or(Extent{}).height
         << ", depth " << options.depth.value_or(0) << ": " << outcome.steps << " steps for " << steps;
    return text.str();
  }
  return {};
}

}  // namespace scree::test
