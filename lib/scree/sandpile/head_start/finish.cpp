#include "scree/sandpile/head_start/finish.hpp"

#include "scree/sandpile/head_start/folded_toppling.hpp"
#include "scree/sandpile/head_start/march.hpp"
#include "scree/sandpile/head_start/potential.hpp"
#include "scree/sandpile/head_start/proof.hpp"
#include "scree/sandpile/head_start/symmetry.hpp"

namespace scree::sandpile {
namespace {

// `memory` is an odometer that is no longer needed, or none.
Odometer count_topplings(runtime::Session& session, const FoldedStart& start, RawView result,
                         std::span<const std::uint64_t> top_row, Odometer memory) {
  if (!start.domain.is_rectangle() || !start.domain.is_open_square()) {
    memory = {};
    return solve_for_odometer(session, start, result);
  }
  if (memory.extent() != result.extent()) memory = Odometer(result.extent(), {session.ranks()});
  march(&session, start.fold, start.sand, result, top_row, memory);
  return memory;
}

}  // namespace

Stabilised topple_and_count(runtime::Session& session, RawView start, const Options& options) {
  std::vector<std::uint64_t> top_row(start.width());
  Stabilised result{topple(session, converted(start, start.cell_bytes(), session.ranks()), options.settings,
                           announce(options, "toppling"), top_row, {}, options.watch, options.domain)};
  result.odometer =
      count_topplings(session, {{start.extent()}, options.domain, start}, result.heights.view(), top_row, {});
  return result;
}

Stabilised finish_from_guess(runtime::Session& session, const FoldedStart& start, Odometer guess,
                             std::uint64_t margin, const Options& options) {
  const engine::Hooks& hooks = options.watch;
  const Stage<std::uint64_t> saved_margin(hooks, &State::margin, margin);
  const Stage<std::uint64_t> lowered(hooks, &State::lowered);
  const Stage<State::Attempts> attempts(hooks, &State::attempts);
  for (;; ++attempts->corrections) {
    PartlyToppled partly = is_resuming(hooks)
                               ? PartlyToppled{{}, std::vector<std::uint64_t>(start.fold.whole.width)}
                               : apply_guess(session, start, guess, *saved_margin);
    Stabilised result{topple_folded(session, partly, start.fold, *attempts, options)};
    announce(options, "proving");
    result.odometer =
        count_topplings(session, start, result.heights.view(), partly.top_row, std::move(guess));
    if (proves_least(session, start.fold, result.heights.view(), result.odometer.view(), start.domain)) {
      result.iterations = attempts->iterations;
      result.guessed = true;
      result.corrections = attempts->corrections;
      return result;
    }
    // Some cells toppled too often. Toppling again gives back whatever is taken off beyond that, so all are
    // lowered at once. The steps grow, and an odometer of zeros passes in the end.
    *lowered += std::min(*saved_margin, UINT64_MAX - *lowered);
    *saved_margin = std::max<std::uint64_t>(attempts->corrections < 2 ? *lowered / 2 : *lowered,
                                            2 + start.domain.breadth(start.fold.whole) / 10);
    guess = std::move(result.odometer);
  }
}

Stabilised unfolded_result(runtime::Session& session, Stabilised result, const Fold& fold,
                           const Options& options) {
  const bool has_odometer = options.keep_odometer && result.odometer.extent() == fold.kept();
  result.odometer = has_odometer ? unfolded(session, std::move(result.odometer), fold) : Odometer();
  result.heights = unfolded(session, std::move(result.heights), fold);
  result.grains = take_census(session, result.heights.view()).grains;
  return result;
}

}  // namespace scree::sandpile
