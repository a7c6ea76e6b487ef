#include "scree/sandpile/head_start/finish.hpp"

#include <array>

#include "scree/sandpile/head_start/apply_guess.hpp"
#include "scree/sandpile/head_start/fold.hpp"
#include "scree/sandpile/head_start/potential.hpp"
#include "scree/sandpile/head_start/proof.hpp"
#include "scree/sandpile/state.hpp"

namespace scree::sandpile {
namespace {

Stabilised with_odometer(runtime::Session& session, RawView start, Toppled toppled,
                         std::span<const std::uint64_t> top_row, const Domain& domain) {
  Stabilised result{std::move(toppled)};
  result.odometer = domain.is_rectangle()
                        ? march_odometer(start, result.heights.view(), top_row, session.ranks())
                        : solve_for_odometer(session, start, result.heights.view(), domain);
  return result;
}

}  // namespace

engine::ProgressCallback announce(const Options& options, std::string_view phase) {
  if (!options.observer) return {};
  options.observer({.phase = phase, .toppling = {}});
  return [&options, phase](const engine::Progress& progress) {
    options.observer({.phase = phase, .toppling = progress});
  };
}

Stabilised topple_and_count(runtime::Session& session, RawView start, const Options& options) {
  std::vector<std::uint64_t> top_row(start.width());
  Toppled toppled = topple(session, converted(start, start.cell_bytes(), session.ranks()), options.settings,
                           announce(options, "toppling"), top_row, {}, options.watch, options.domain);
  return with_odometer(session, start, std::move(toppled), top_row, options.domain);
}

Stabilised finish_from_guess(runtime::Session& session, RawView start, Odometer guess, std::uint64_t margin,
                             const Options& options) {
  const engine::Hooks& hooks = options.watch;
  const Stage<std::uint64_t> saved_margin(hooks, &State::margin, margin);
  const Stage<std::uint64_t> lowered(hooks, &State::lowered);
  const Stage<State::Attempts> attempts(hooks, &State::attempts);
  auto& [iterations, corrections, kept] = *attempts;
  kept = part_to_topple(session, start, options, kept);
  if (!is_resuming(hooks)) unfold(guess.view(), kept, session.ranks());
  for (;; ++corrections) {
    PartlyToppled partly = is_resuming(hooks) ? PartlyToppled{Heights(start.extent(), 1, {session.ranks()}),
                                                              std::vector<std::uint64_t>(start.width())}
                                              : apply_guess(session, start, std::move(guess), *saved_margin,
                                                            Counts::natural, options.domain);
    Toppled toppled = topple_folded(session, partly, kept, options.settings, announce(options, "toppling"),
                                    hooks, options.domain);
    Stabilised result = with_odometer(session, start, std::move(toppled), partly.top_row, options.domain);
    iterations += result.iterations;
    announce(options, "proving");
    if (proves_least(session, result.heights.view(), result.odometer.view())) {
      result.iterations = iterations;
      result.guessed = true;
      result.corrections = corrections;
      return result;
    }
    // Some cells toppled too often. Toppling again gives back whatever is taken off beyond that, so all are
    // lowered at once. The steps grow, and an odometer of zeros passes in the end.
    *lowered += std::min(*saved_margin, UINT64_MAX - *lowered);
    *saved_margin = std::max<std::uint64_t>(corrections < 2 ? *lowered / 2 : *lowered,
                                            2 + options.domain.breadth(start.extent()) / 10);
    guess = std::move(result.odometer);
  }
}

}  // namespace scree::sandpile
