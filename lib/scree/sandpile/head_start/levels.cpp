#include "scree/sandpile/head_start/levels.hpp"

#include <array>
#include <cmath>
#include <vector>

#include "scree/engine/spread.hpp"
#include "scree/runtime/bands.hpp"
#include "scree/sandpile/head_start/finish.hpp"
#include "scree/sandpile/head_start/forecast.hpp"
#include "scree/sandpile/head_start/masked_poisson.hpp"
#include "scree/sandpile/head_start/resample.hpp"

namespace scree::sandpile {
namespace {

constexpr double kMostTopplings = 0x1p63 - 1024;

Index shorter_side(Extent cells) { return std::min(cells.width, cells.height); }

// The start, if any, less the density that the coarser results lead us to expect.
Grid<double> sand_to_lose(runtime::Session& session, Extent cells, RawView start, RawView coarse,
                          RawView coarser, double drift) {
  engine::fetch_margin(session.ranks(), coarse, kResampleReach);
  if (drift != 0) engine::fetch_margin(session.ranks(), coarser, kResampleReach);
  Grid<double> load(cells);
  runtime::for_each_band(session, "sandpile_load", cells, [&](Rect band) {
    visit_unsigned(start, [&](auto typed) {
      for (Index row = band.top; row < std::min(band.bottom, typed.height()); ++row) {
        std::copy_n(typed.row(row), cells.width, load.view().row(row));
      }
    });
    add_enlarged(coarse, -1 - drift, load.view(), band);
    if (drift != 0) add_enlarged(coarser, drift, load.view(), band);
  });
  return load;
}

// The odometer that takes `load` off each cell, raised by a constant and rounded.
Odometer odometer_for(runtime::Session& session, const Domain& domain, Grid<double> load,
                      std::uint64_t raised) {
  const Extent cells = load.extent();
  const Field potential = solve_poisson_on(session, domain, load.view(), kGuessTolerance);
  load = {};

  Odometer guess(cells);
  const auto rounded = [offset = static_cast<double>(raised) + 0.5](double count) {
    return static_cast<std::int64_t>(std::clamp(count + offset, 0.0, kMostTopplings));
  };
  runtime::for_each_band(session, "sandpile_round", cells, [&](Rect band) {
    for (Index row = band.top; row < band.bottom; ++row) {
      std::transform(potential.view().row(row), potential.view().row(row) + cells.width,
                     guess.view().row(row), rounded);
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
  const Rect own = ranks.own_rows(cells);
  const std::uint64_t load = rim_load(cells);
  Heights start(cells, bytes_to_hold(4 * load));
  const auto drop = [&](Index row, Index column) {
    if (own.contains(row, column))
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

// Climbs from the coarsest level. With no starts, the problem is the identity.
Stabilised climb(runtime::Session& session, const std::vector<Rung>& ladder, const Options& options) {
  check_room_for_finest_tiles(session, ladder.back().cells, options);
  const bool is_identity = ladder.back().start.bounds().empty();
  Index level = 1;
  Forecast forecast;
  Heights coarser;
  std::vector<double> guessed;
  const engine::Watch& watch = options.watch;
  const std::array kept{watch.keep("level", level), watch.keep("coarser", coarser),
                        watch.keep("guessed", guessed)};
  const std::vector<engine::Kept> kept_forecast = forecast.keep(watch);

  const runtime::Ranks& ranks = session.ranks();
  Stabilised solved;
  do {
    const Options at_level = options_at(level, ladder, options);
    const Extent cells = ladder[level - 1].cells;
    const RawView start = ladder[level - 1].start;
    Odometer guess;
    if (level > 1 && !is_resuming(watch)) {
      announce(at_level, "guessing");
      solved.odometer = {};
      Grid<double> load =
          sand_to_lose(session, cells, start, solved.heights.view(), coarser.view(), forecast.drift());
      coarser = std::move(solved.heights);
      // The rim's load only raises the whole odometer, which is more exact to add than to solve for.
      guess = odometer_for(session, at_level.domain, std::move(load), is_identity ? rim_load(cells) : 0);
      guessed = sample_odometer(guess.view(), ranks);
    }

    const Heights rim = is_identity ? loaded_rim(cells, ranks) : Heights();
    if (level == 1) {
      solved = topple_and_count(session, is_identity ? rim.view() : start, at_level);
      continue;
    }
    const double margin = std::clamp(forecast.overshoot(cells), 1.0, kMostTopplings);
    solved = finish_from_guess(session, is_identity ? rim.view() : start, std::move(guess),
                               static_cast<std::uint64_t>(margin), at_level);
    forecast.learn(guessed, sample_odometer(solved.odometer.view(), ranks));
  } while (++level <= std::ssize(ladder));
  return solved;
}

}  // namespace

Stabilised stabilise_by_levels(runtime::Session& session, RawView start, const Census& census,
                               const Options& options) {
  return climb(session, ladder_of(session, start, census, options.domain), options);
}

Stabilised identity_by_levels(runtime::Session& session, Extent cells, const Options& options) {
  return climb(session, ladder_of(cells), options);
}

}  // namespace scree::sandpile
