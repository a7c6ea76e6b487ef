#include "scree/sandpile/head_start/levels.hpp"

#include <array>
#include <cmath>
#include <vector>

#include "scree/sandpile/head_start/finish.hpp"
#include "scree/sandpile/head_start/hierarchy.hpp"
#include "scree/sandpile/head_start/masked_poisson.hpp"
#include "scree/sandpile/head_start/resample.hpp"
#include "scree/sandpile/state.hpp"

namespace scree::sandpile {
namespace {

constexpr double kMostTopplings = 0x1p63 - 1024;

Index shorter_side(Extent cells) { return std::min(cells.width, cells.height); }

// The start, if any, less the density that the coarser results lead us to expect.
Load sand_to_lose(runtime::Session& session, Extent cells, RawView start, RawView coarse, RawView coarser,
                  double drift) {
  Load load(cells, {session.ranks()});
  const Enlargement last(coarse, load);
  const Enlargement before_last(drift != 0 ? coarser : RawView(), load);
  load.for_each_slice(session, "sandpile_load", [&](Rect slice) {
    visit_unsigned(start, [&](auto typed) {
      for (Index row = slice.top; row < std::min(slice.bottom, typed.height()); ++row)
        std::copy_n(&typed(row, slice.left), slice.width(), &load.view()(row, slice.left));
    });
    last.add(-1 - drift, slice);
    if (drift != 0) before_last.add(drift, slice);
  });
  return load;
}

// The odometer that takes `load` off each cell, raised by a constant and rounded.
Odometer odometer_for(runtime::Session& session, const Domain& domain, Load load, std::uint64_t raised) {
  const Extent cells = load.extent();
  const Field potential = solve_poisson_on(session, domain, load.view(), kGuessTolerance);
  load = {};

  Odometer guess(cells, {session.ranks()});
  const auto rounded = [offset = static_cast<double>(raised) + 0.5](double count) {
    return static_cast<std::int64_t>(std::clamp(count + offset, 0.0, kMostTopplings));
  };
  guess.for_each_slice(session, "sandpile_round", [&](Rect slice) {
    for (Index row = slice.top; row < slice.bottom; ++row) {
      const double* counts = &potential.view()(row, slice.left);
      std::transform(counts, counts + slice.width(), &guess.view()(row, slice.left), rounded);
    }
  });
  return guess;
}

// Sand dropped along the rim this often leaves the identity, with every cell toppled: its potential is at
// most that of 3 grains a cell on an endless strip.
std::uint64_t rim_load(Extent cells) {
  return 3 * (shorter_side(cells) + 1) * (shorter_side(cells) + 1) / 8 + 2;
}

Heights loaded_rim(Extent cells, const runtime::Ranks& ranks) {
  const std::uint64_t load = rim_load(cells);
  Heights start(cells, bytes_to_hold(4 * load), {ranks});
  const auto drop = [&](Index row, Index column) {
    if (start.find(row, column) != nullptr)
      set_height(start.view(), row, column, height_at(start.view(), row, column) + load);
  };
  for (Index column = 0; column < cells.width; ++column) {
    for (const Index row : {Index{0}, cells.height - 1}) drop(row, column);
  }
  for (Index row = 0; row < cells.height; ++row) {
    for (const Index column : {Index{0}, cells.width - 1}) drop(row, column);
  }
  return start;
}

// Solves each level in turn, from the coarsest. With no starts, the problem is the identity.
Stabilised solve_levels(runtime::Session& session, const std::vector<Level>& hierarchy,
                        const Options& options) {
  check_room_for_finest_tiles(session, hierarchy.back().cells, options);
  const bool is_identity = hierarchy.back().start.bounds().empty();
  const engine::Hooks& hooks = options.watch;
  const runtime::Ranks& ranks = session.ranks();
  const Stage<Index> saved_level(hooks, &State::level, 1);
  const Stage<State::Guessing> guessing(hooks, &State::guessing);
  Index& level = *saved_level;
  auto& [coarser, guessed, forecast] = *guessing;
  coarser.distribute(ranks);
  Stabilised solved;
  do {
    const Options at_level = options_at(level, hierarchy, options);
    const Extent cells = hierarchy[level - 1].cells;
    const RawView start = hierarchy[level - 1].start;
    Odometer guess;
    if (level > 1 && !is_resuming(hooks)) {
      announce(at_level, "guessing");
      solved.odometer = {};
      Load load = sand_to_lose(session, cells, start, solved.heights.view(), coarser.view(), forecast.drift);
      coarser = std::move(solved.heights);
      // The rim's load only raises the whole odometer, which is more exact to add than to solve for.
      guess = odometer_for(session, at_level.domain, std::move(load), is_identity ? rim_load(cells) : 0);
      guessed = sample_odometer(guess);
    }

    const Heights rim = is_identity ? loaded_rim(cells, ranks) : Heights();
    if (level == 1) {
      solved = topple_and_count(session, is_identity ? rim.view() : start, at_level);
      continue;
    }
    const double margin = std::clamp(forecast.overshoot(cells), 1.0, kMostTopplings);
    solved = finish_from_guess(session, is_identity ? rim.view() : start, std::move(guess),
                               static_cast<std::uint64_t>(margin), at_level);
    forecast.learn(guessed, sample_odometer(solved.odometer));
  } while (++level <= std::ssize(hierarchy));
  return solved;
}

}  // namespace

Stabilised stabilise_by_levels(runtime::Session& session, RawView start, const Census& census,
                               const Options& options) {
  return solve_levels(session, hierarchy_of(session, start, census, options.domain), options);
}

Stabilised identity_by_levels(runtime::Session& session, Extent cells, const Options& options) {
  return solve_levels(session, hierarchy_of(cells), options);
}

}  // namespace scree::sandpile
