// Random jobs with sources, probes, reductions and read-only fields, against the reference. Every rank draws
// the same ones.
#pragma once

#include "scree/stencil.hpp"
#include "tests/stencil/job_rules.hpp"
#include "tests/stencil/plain_job.hpp"

namespace scree::test {

// A PlainJob as the library takes it.
template <class Rule>
struct LibraryJob {
  using Plain = PlainJob<Rule>;
  using Cell = typename Rule::Cell;

  template <class Value>
  static auto field_of(const Plain& plain, const std::vector<Value>& values, const runtime::Ranks& ranks) {
    const auto [layers, height, width] = plain.size;
    if constexpr (Plain::kIsFlat) {
      return stencil::Field<Value>(
          {width, height},
          [&](Index row, Index column) {
            return values[plain.index_of({0, row, column})];
          },
          ranks);
    } else {
      return stencil::Field3D<Value>(
          {width, height, layers},
          [&](Index layer, Index row, Index column) {
            return values[plain.index_of({layer, row, column})];
          },
          ranks);
    }
  }

  LibraryJob(const Plain& plain, const runtime::Ranks& ranks)
      : field(field_of(plain, plain.cells, ranks)),
        map(field_of(plain, plain.maps, ranks)),
        reduction(plain.reduction) {
    field.set_step(plain.step);
    const auto& [layers, rows, columns] = plain.sides;
    if constexpr (Plain::kIsFlat) {
      options.boundaries = {columns[0], rows[0], columns[1], rows[1]};
    } else {
      options.boundaries = {columns[0], columns[1], rows[0], rows[1], layers[0], layers[1]};
    }
    options.seed = plain.seed;
    for (const auto& source : plain.sources)
      options.sources.push_back(
          {Plain::place_of(source.place), [source](Index step) { return source.amounts[step % 3]; }});
    std::vector<stencil::Place> places;
    std::ranges::transform(plain.probes, std::back_inserter(places), Plain::place_of);
    if (!places.empty()) options.probes = &probes.emplace(places);
    if (reduction) options.reduction = &*reduction;
  }

  void vary_tiles(Random& random, Indices size) {
    const auto part = [&](std::size_t axis) {
      return random.between(divide_up(size[axis], 4), size[axis] + 1);
    };
    options.tile = {};
    if constexpr (Plain::kIsFlat) {
      if (!random.one_in(5)) options.tile = {part(2), part(1)};
    } else {
      if (!random.one_in(5)) options.tile = {part(2), part(1), part(0)};
    }
    options.depth = random.one_in(5) ? std::nullopt : std::optional(random.between(1, 11));
  }

  auto fields() {
    if constexpr (Plain::kHasMap) {
      return stencil::fields(field).reading(map);
    } else {
      return stencil::fields(field);
    }
  }

  // Names what differs. Empty if nothing does.
  std::string difference_from(const Plain& plain) const {
    std::size_t next = 0;
    if (!field.reduce(true, [&](bool same, const Cell& cell) { return cell == plain.cells[next++] && same; }))
      return "cells";
    if (field.step() != plain.step) return "the field's step";
    std::vector<Cell> samples;
    for (Index i = 0; probes && i < probes->steps() * std::ssize(plain.probes); ++i)
      samples.push_back(probes->get(i / std::ssize(plain.probes), i % std::ssize(plain.probes)));
    if (samples != plain.samples) return "samples";
    const auto is_same = [](auto a, auto b) { return a.step == b.step && a.value == b.value; };
    return reduction && !std::ranges::equal(reduction->values, plain.reduction->values, is_same) ? "reduction"
                                                                                                 : "";
  }

  decltype(field_of(std::declval<Plain>(), std::declval<Plain>().cells, {})) field;
  decltype(field_of(std::declval<Plain>(), std::declval<Plain>().maps, {})) map;
  std::optional<stencil::Probes<Cell>> probes;
  std::optional<stencil::Reduction> reduction;
  stencil::detail::OptionsIn<Rule::kDimensions, Cell> options;
};

template <class Rule>
PlainJob<Rule> any_job(Random& random, Index longest_side) {
  const auto side = [&] {
    return random.between(1, random.pick<Index>({3, longest_side / 2, longest_side, longest_side}));
  };
  PlainJob<Rule> plain(random, {Rule::kDimensions == 2 ? 1 : side(), side(), side()});
  if (!plain.reduction || random.one_in(2)) return plain;
  // One of the values that the run will have.
  PlainJob<Rule> ahead = plain;
  ahead.run(20);
  plain.reduction->tolerance = random.pick(ahead.reduction->values).value;
  return plain;
}

// A simulation's calls, with read-only cells changed between them, and then runs with other tiles.
template <class Rule>
std::string first_difference(runtime::Session& session, Random& random, PlainJob<Rule> plain) {
  LibraryJob<Rule> job(plain, session.ranks());
  const auto difference_after = [&](Index asked, stencil::Outcome outcome) -> std::string {
    plain.is_at_rest = false;
    if (outcome.steps != plain.run(asked) || outcome.at_rest != plain.is_at_rest) return "outcome";
    return random.one_in(2) ? job.difference_from(plain) : "";
  };
  job.vary_tiles(random, plain.size);
  {
    stencil::Simulation simulation(session, job.fields(), Rule(), job.options);
    for (Index calls = random.between(0, 3); calls > 0; --calls) {
      const Index asked = random.pick<Index>({1, 2, 5, 17});
      const stencil::Outcome outcome = simulation.advance(asked);
      if (const std::string what = difference_after(asked, outcome); !what.empty())
        return what + ", in a simulation";
      if (outcome.at_rest || (job.reduction && job.reduction->is_met())) break;
      const Indices place = plain.any_place(random);
      const auto with_place = [&place](const auto& call) {
        if constexpr (Rule::kDimensions == 2) {
          return call(place[1], place[2]);
        } else {
          return std::apply(call, place);
        }
      };
      if (with_place([&](auto... at) { return job.field.get(at...); }) != plain.cells[plain.index_of(place)])
        return "get";
      if (random.one_in(2)) continue;
      plain.maps[plain.index_of(place)] = plain.any_map(random);
      with_place([&](auto... at) { job.map.set(at..., plain.maps[plain.index_of(place)]); });
    }
  }
  for (Index runs = random.between(1, 2); runs > 0; --runs) {
    job.vary_tiles(random, plain.size);
    job.options.steps = random.between(1, 14);
    const stencil::Outcome outcome = stencil::run(session, job.fields(), Rule(), job.options);
    if (std::string what = difference_after(*job.options.steps, outcome); !what.empty()) return what;
  }
  return job.difference_from(plain);
}

// Describes the first job that went wrong. Empty if none did.
template <class Rule>
std::string first_wrong_job(runtime::Session& session, Index jobs, std::uint64_t seed = 1) {
  for (Index job = 0; job < jobs; ++job) {
    Random random(seed * 1000 + job);
    const Index longest = Rule::kDimensions == 3 ? 22 : 60 + 4 * Rule::kRadius;
    if (const std::string what = first_difference(session, random, any_job<Rule>(random, longest));
        !what.empty())
      return "job " + std::to_string(job) + " of seed " + std::to_string(seed) + ": " + what;
  }
  return {};
}

}  // namespace scree::test
