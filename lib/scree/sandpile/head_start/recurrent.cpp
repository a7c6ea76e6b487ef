#include "scree/sandpile/head_start/recurrent.hpp"

#include <array>

#include "scree/sandpile/head_start/finish.hpp"
#include "scree/sandpile/head_start/fold.hpp"
#include "scree/sandpile/head_start/hierarchy.hpp"
#include "scree/sandpile/head_start/poisson.hpp"
#include "scree/sandpile/head_start/potential.hpp"
#include "scree/sandpile/head_start/proof.hpp"
#include "scree/sandpile/head_start/resample.hpp"
#include "scree/sandpile/starts.hpp"
#include "scree/sandpile/state.hpp"

namespace scree::sandpile {
namespace {

// Above this, a double can't hold a pile's counts to the unit.
constexpr std::uint64_t kTallestToGuess = std::uint64_t{1} << 30;

// The start, toppled to about the density of `coarse`, and then `margin` times less.
PartlyToppled aim_at(runtime::Session& session, RawView coarse, RawView start, Sign sign, Extent kept,
                     std::uint64_t margin, const Domain& domain) {
  const runtime::Ranks& ranks = session.ranks();
  const Extent cells = start.extent();
  const SignedSand sand =
      sign == Sign::plus ? difference(session, cells, start, {}) : difference(session, cells, {}, start);
  const auto guess = [&] {
    Load load = as_load(session, sand.view());
    const Enlargement density(coarse, load);
    load.for_each_slice(session, "sandpile_aim", [&](Rect slice) { density.add(-1, slice); });
    Odometer counts = counts_to_shed(session, domain, std::move(load), kGuessTolerance);
    unfold(counts.view(), kept, ranks);
    return counts;
  };
  for (std::uint64_t tallest = find_tallest(ranks, start); tallest > kTallestToGuess;)
    tallest = topple_by(session, sand.view(), guess().view(), domain);
  return apply_guess(session, sand.view(), guess(), margin, Counts::of_either_sign, domain);
}

// A result that is not recurrent has toppled too often, so it is untoppled all over and toppled again.
// `margin` grows by all that this takes off.
Stabilised solve_level(runtime::Session& session, Heights coarse, RawView start, Sign sign,
                       std::uint64_t& margin, const Options& options) {
  const engine::Hooks& hooks = options.watch;
  const Stage<State::Attempts> attempts(hooks, &State::attempts);
  auto& [iterations, corrections, kept] = *attempts;
  kept = part_to_topple(session, start, options, kept);
  PartlyToppled partly{Heights(start.extent(), 1, {session.ranks()}), {}};
  if (!is_resuming(hooks)) {
    announce(options, "guessing");
    partly = aim_at(session, coarse.view(), start, sign, kept, margin, options.domain);
  }
  for (coarse = {};; ++corrections) {
    partly.top_row.clear();
    Stabilised result{topple_folded(session, partly, kept, options.settings, announce(options, "toppling"),
                                    hooks, options.domain)};
    iterations += result.iterations;
    announce(options, "proving");
    if (burns_whole(session, result.heights.view(), options.domain)) {
      result.iterations = iterations;
      result.guessed = true;
      result.corrections = corrections;
      return result;
    }
    const std::uint64_t step = 1 + margin / 2;
    margin += step;
    partly = apply_guess(session, result.heights.view(), Odometer(start.extent(), {session.ranks()}), step,
                         Counts::of_either_sign, options.domain);
  }
}

}  // namespace

Stabilised recurrent_by_levels(runtime::Session& session, RawView start, const Census& census, Sign sign,
                               const Options& options) {
  check_room_for_finest_tiles(session, start.extent(), options);
  const std::vector<Level> hierarchy = hierarchy_of(session, start, census, options.domain);
  const Stage<Index> saved_level(options.watch, &State::level, 1);
  const Stage<std::uint64_t> saved_margin(options.watch, &State::margin);
  Index& level = *saved_level;
  std::uint64_t& margin = *saved_margin;
  // No recurrent configuration is denser, so the coarsest guess errs on the safe side.
  Stabilised solved;
  solved.heights = filled_start({1, 1}, kTallestStable, session.ranks());
  do {
    const Options at_level = options_at(level, hierarchy, options);
    const Level& here = hierarchy[level - 1];
    // Errors double with the side.
    if (!is_resuming(options.watch)) {
      margin = std::max<std::uint64_t>(solved.corrections > 0 ? 2 * margin : 0,
                                       1 + here.domain.breadth(here.cells) / 4);
    }
    solved = solve_level(session, std::move(solved.heights), here.start, sign, margin, at_level);
  } while (++level <= std::ssize(hierarchy));
  return solved;
}

}  // namespace scree::sandpile
