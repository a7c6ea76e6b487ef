#include "scree/sandpile/head_start/levels.hpp"

#include <utility>
#include <vector>

#include "scree/sandpile/head_start/finish.hpp"
#include "scree/sandpile/head_start/folded_toppling.hpp"
#include "scree/sandpile/head_start/hierarchy.hpp"
#include "scree/sandpile/head_start/potential.hpp"
#include "scree/sandpile/head_start/symmetry.hpp"
#include "scree/sandpile/head_start/uniform_class.hpp"
#include "scree/sandpile/starts.hpp"

namespace scree::sandpile {
namespace {

// Sand dropped along the rim this often leaves a recurrent result, with every cell toppled: its potential is
// at most that of 3 grains a cell on an endless strip.
std::uint64_t rim_load(Extent cells) {
  const Index side = std::min(cells.width, cells.height);
  return 3 * (side + 1) * (side + 1) / 8 + 2;
}

Heights with_loaded_rim(const Fold& fold, std::uint64_t fill, const runtime::Ranks& ranks) {
  const std::uint64_t load = rim_load(fold.whole);
  const auto [width, height] = fold.kept();
  Heights start(fold.kept(), bytes_to_hold(4 * load + fill), {ranks});
  start.for_each_block([&](Rect block) {
    visit_unsigned(start.view().window(block), [&](auto typed) {
      for (Index row = 0; fill > 0 && row < typed.height(); ++row)
        std::fill_n(typed.row(row), typed.width(), fill);
    });
  });
  // Memory that is never written takes no room.
  const auto drop = [&](Index row, Index column) {
    if (start.find(row, column) != nullptr && !(fold.diagonal && column < row))
      set_height(start.view(), row, column, height_at(start.view(), row, column) + load);
  };
  for (Index column = 0; column < width; ++column) {
    for (const Index row : {Index{0}, fold.whole.height - 1}) drop(row, column);
  }
  for (Index row = 0; row < height; ++row) {
    for (const Index column : {Index{0}, fold.whole.width - 1}) drop(row, column);
  }
  return start;
}

// Only the next level's guess needs this result, so it is neither counted nor proven.
Heights topple_unproven(runtime::Session& session, const Level& level, const Options& options) {
  const engine::Hooks& hooks = options.watch;
  const Stage<std::uint64_t> margin(hooks, &State::margin);
  const Stage<std::uint64_t> lowered(hooks, &State::lowered);
  const Stage<State::Attempts> attempts(hooks, &State::attempts);
  PartlyToppled partly{converted(level.sand, level.sand.cell_bytes(), session.ranks()),
                       std::vector<std::uint64_t>(level.fold.whole.width)};
  return topple_folded(session, partly, level.fold, *attempts, options).heights;
}

Odometer guess_from(runtime::Session& session, const Level& level, std::span<const CoarseResult> results) {
  Aim aim = aim_from(session, level, results);
  aim.kind = Counts::natural;
  if (!level.fill) return counts_to_reach(session, level, aim);
  // The rim's load only raises the whole odometer, which is more exact to add than to solve for.
  aim.more -= static_cast<double>(*level.fill);
  aim.raised = rim_load(level.fold.whole);
  return counts_to_reach(session, {level.fold}, aim);
}

// Solves each level in turn, from the coarsest.
Stabilised solve_levels(runtime::Session& session, std::vector<Level> hierarchy, const Options& options) {
  const engine::Hooks& hooks = options.watch;
  const Fold fold = hierarchy.back().fold;
  const Stage<Index> saved_level(hooks, &State::level, 1);
  const Stage<State::Guessing> guessing(hooks, &State::guessing);
  Index& level = *saved_level;
  auto& [coarser, guessed, forecast] = *guessing;
  coarser.distribute(session.ranks());
  // Version 1 has no symmetries, and rounded its coarse starts in another way.
  bool has_other_start = is_resuming(hooks) && !state_of(hooks)->symmetries && level < std::ssize(hierarchy);
  std::optional<Stage<Index>> symmetries;
  Stabilised solved;
  do {
    const Options at_level = options_at(level, hierarchy, options);
    const TracedLevel traced(session, level);
    Level& here = hierarchy[level - 1];
    if (here.fill)
      here.sand = (here.storage = with_loaded_rim(here.fold, *here.fill, session.ranks())).view();
    if (!has_other_start && !symmetries) symmetries.emplace(hooks, &State::symmetries, code_of(fold));
    if (std::exchange(has_other_start, false) || level == 1) {
      solved.heights = topple_unproven(session, here, at_level);
      forecast = {};
      continue;
    }

    const Index layers = here.domain.connectivity().layers;
    const Index breadth = here.domain.breadth(here.fold.whole);
    Odometer guess;
    if (!is_resuming(hooks)) {
      announce(at_level, "guessing");
      solved.odometer = {};
      hierarchy[level - 2].storage = {};
      std::vector<CoarseResult> results{
          {hierarchy[level - 2].fold, solved.heights.view(), 1 + forecast.drift}};
      if (forecast.drift != 0)
        results.push_back({hierarchy[level - 3].fold, coarser.view(), -forecast.drift});
      guess = guess_from(session, here, results);
      guessed = sample_odometer(guess, here.fold, layers);
      coarser = std::move(solved.heights);
    }
    const Extent size = here.domain.is_open_square() ? here.fold.whole : Extent{breadth, breadth};
    const double margin = std::clamp(forecast.overshoot(size), 1.0, 0x1p62);
    solved = finish_from_guess(session, here, std::move(guess), static_cast<std::uint64_t>(margin), at_level);
    forecast.learn(guessed, sample_odometer(solved.odometer, here.fold, layers), breadth);
  } while (++level <= std::ssize(hierarchy));
  hierarchy.clear();
  coarser = {};
  return unfolded_result(session, std::move(solved), fold, options);
}

}  // namespace

Stabilised stabilise_by_levels(runtime::Session& session, RawView start, const Census& census,
                               const Options& options) {
  const Fold fold = fold_of_levels(find_fold(session, start, options.domain), options.watch);
  check_room_for_levels(session.ranks(), fold, options);
  check_room_for_finest_tiles(session, fold.whole, options);
  const auto state = state_of(options.watch);
  const std::optional<std::uint64_t> fill =
      state->toppling ? state->uniform_class : find_uniform_class(session, start, census, options.domain);
  std::optional<Stage<std::uint64_t>> saved_fill;
  if (fill) saved_fill.emplace(options.watch, &State::uniform_class, *fill);
  return solve_levels(session, hierarchy_of(session, start, census, fold, options.domain, fill), options);
}

Stabilised identity_by_levels(runtime::Session& session, Extent cells, const Options& options) {
  const Fold fold = fold_of_levels(fold_of_empty(cells), options.watch);
  check_room_for_levels(session.ranks(), fold, options);
  check_room_for_finest_tiles(session, cells, options);
  return solve_levels(session, hierarchy_of(fold), options);
}

}  // namespace scree::sandpile
