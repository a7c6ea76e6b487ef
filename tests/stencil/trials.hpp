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

// Describes the first job that went wrong. Empty if none did.
template <class Rule>
std::string first_wrong_stencil(runtime::Session& session, Index jobs, std::uint64_t seed = 1) {
  Random random(seed);
  for (Index job = 0; job < jobs; ++job) {
    const auto side = [&] { return random.between(1, random.pick<Index>({3, 20, 20, 90})); };
    PlainStencil<Rule> plain(random, {side(), side()}, {random.one_in(2), random.one_in(2)});
    stencil::Options<typename Rule::Cell> options{.periodic = plain.periodic, .outside = plain.outside};
    if (std::is_floating_point_v<typename Rule::Cell> || random.one_in(2))
      options.steps = random.between(0, 30);
    const auto part = [&](Index length) { return random.between(divide_up(length, 6), length + 1); };
    if (!random.one_in(5)) options.tile = {part(plain.extent.width), part(plain.extent.height)};
    if (!random.one_in(5)) options.depth = random.between(1, 12);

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
