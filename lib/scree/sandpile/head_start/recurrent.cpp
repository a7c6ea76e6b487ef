#include "scree/sandpile/head_start/recurrent.hpp"

#include "scree/sandpile/head_start/finish.hpp"
#include "scree/sandpile/head_start/folded_toppling.hpp"
#include "scree/sandpile/head_start/hierarchy.hpp"
#include "scree/sandpile/head_start/potential.hpp"
#include "scree/sandpile/head_start/proof.hpp"
#include "scree/sandpile/head_start/symmetry.hpp"

namespace scree::sandpile {
namespace {

// Above this, a double can't hold a pile's counts to the unit.
constexpr std::uint64_t kTallestToGuess = std::uint64_t{1} << 30;

// The start, toppled to about that aim, and then `margin` times less.
PartlyToppled aim_at(runtime::Session& session, FoldedStart start, Aim aim, std::uint64_t margin) {
  SignedSand sand;
  if (find_tallest(session.ranks(), start.sand) > kTallestToGuess) {
    const Extent cells = start.sand.extent();
    sand = start.sign == Sign::plus ? difference(session, cells, start.sand, {})
                                    : difference(session, cells, {}, start.sand);
    start = {start.fold, start.domain, sand.view()};
    for (bool is_tall = true; is_tall;)
      is_tall = topple_by(session, start, counts_to_reach(session, start, aim)) > kTallestToGuess;
  }
  const Odometer guess = counts_to_reach(session, start, aim);
  aim = {};
  return apply_guess(session, start, guess, margin, Counts::of_either_sign);
}

// A result that is not recurrent has toppled too often, so it is untoppled all over and toppled again.
// `margin` grows by all that this takes off.
Stabilised finish_recurrent(runtime::Session& session, PartlyToppled partly, const Fold& fold,
                            std::uint64_t& margin, const Options& options) {
  const Stage<State::Attempts> attempts(options.watch, &State::attempts);
  for (;; ++attempts->corrections) {
    partly.top_row.clear();
    Stabilised result{topple_folded(session, partly, fold, *attempts, options)};
    announce(options, "proving");
    if (burns_whole(session, fold, result.heights.view(), options.domain)) {
      result.iterations = attempts->iterations;
      result.guessed = true;
      result.corrections = attempts->corrections;
      return result;
    }
    const std::uint64_t step = 1 + margin / 2;
    margin += step;
    partly = apply_guess(session, {fold, options.domain, result.heights.view()},
                         Odometer(fold.kept(), {session.ranks()}), step, Counts::of_either_sign);
  }
}

}  // namespace

Stabilised recurrent_by_levels(runtime::Session& session, RawView start, const Census& census, Sign sign,
                               const Options& options) {
  const Fold fold = fold_of_levels(find_fold(session, start, options.domain), options.watch);
  check_room_for_levels(session.ranks(), fold, options);
  check_room_for_finest_tiles(session, fold.whole, options);
  const std::vector<Level> hierarchy = hierarchy_of(session, start, census, fold, options.domain);
  const Stage<Index> symmetries(options.watch, &State::symmetries, code_of(fold));
  const Stage<Index> saved_level(options.watch, &State::level, 1);
  const Stage<std::uint64_t> saved_margin(options.watch, &State::margin);
  Index& level = *saved_level;
  std::uint64_t& margin = *saved_margin;
  Stabilised solved;
  do {
    const Options at_level = options_at(level, hierarchy, options);
    const TracedLevel traced(session, level);
    const Level& here = hierarchy[level - 1];
    PartlyToppled partly;
    if (!is_resuming(options.watch)) {
      announce(at_level, "guessing");
      // Errors double with the side.
      margin = std::max<std::uint64_t>(solved.corrections > 0 ? 2 * margin : 0,
                                       1 + here.domain.breadth(here.fold.whole) / 4);
      // No recurrent configuration is denser than this, so the coarsest guess errs on the safe side.
      Aim aim{.more = static_cast<double>(here.domain.tallest_stable())};
      if (level > 1) {
        const CoarseResult coarse{hierarchy[level - 2].fold, solved.heights.view()};
        aim = aim_from(session, here, std::span(&coarse, 1));
      }
      solved = Stabilised();
      partly = aim_at(session, {here.fold, here.domain, here.sand, sign}, std::move(aim), margin);
    }
    solved = finish_recurrent(session, std::move(partly), here.fold, margin, at_level);
  } while (++level <= std::ssize(hierarchy));
  return unfolded_result(session, std::move(solved), fold, options);
}

}  // namespace scree::sandpile
