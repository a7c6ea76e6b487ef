#include "scree/sandpile/head_start/finish.hpp"

#include <array>

#include "scree/sandpile/head_start/apply_guess.hpp"
#include "scree/sandpile/head_start/fold.hpp"
#include "scree/sandpile/head_start/proof.hpp"

namespace scree::sandpile {
namespace {

Stabilised topple_the_rest(runtime::Session& session, RawView start, PartlyToppled partly, Extent kept,
                           const Options& options) {
  const engine::Observer observer = announce(options, "toppling");
  Stabilised result{kept == start.extent()
                        ? topple(session, std::move(partly.heights), options.settings, observer,
                                 partly.top_row, {}, options.watch)
                        : topple_folded(session, partly, kept, options.settings, observer, options.watch)};
  result.odometer = march_odometer(start, result.heights.view(), partly.top_row, session.ranks());
  return result;
}

}  // namespace

engine::Observer announce(const Options& options, std::string_view phase) {
  if (!options.observer) return {};
  options.observer({.phase = phase, .toppling = {}});
  return [&options, phase](const engine::Progress& progress) {
    options.observer({.phase = phase, .toppling = progress});
  };
}

Stabilised topple_and_count(runtime::Session& session, RawView start, const Options& options) {
  return topple_the_rest(
      session, start,
      {converted(start, start.cell_bytes(), session.ranks()), std::vector<std::uint64_t>(start.width())},
      start.extent(), options);
}

Stabilised finish_from_guess(runtime::Session& session, RawView start, Odometer guess, std::uint64_t margin,
                             const Options& options) {
  Index iterations = 0;
  std::uint64_t lowered = 0;
  Index corrections = 0;
  // Only the CPU kernels know mirrors.
  const Extent foldable =
      session.has_accelerators() ? start.extent() : part_to_keep(start, options.settings, session.ranks());
  Extent kept = foldable;
  const engine::Watch& watch = options.watch;
  const std::array saved{watch.keep("iterations", iterations), watch.keep("lowered", lowered),
                         watch.keep("margin", margin),         watch.keep("corrections", corrections),
                         watch.keep("kept_width", kept.width), watch.keep("kept_height", kept.height)};
  // Heights that were toppled whole may have lost their symmetry for the time being.
  if (kept != foldable) kept = start.extent();
  if (!is_resuming(watch)) unfold(guess.view(), kept, session.ranks());
  for (;; ++corrections) {
    PartlyToppled partly = is_resuming(watch) ? PartlyToppled{Heights(start.extent(), 1),
                                                              std::vector<std::uint64_t>(start.width())}
                                              : apply_guess(session, start, std::move(guess), margin);
    Stabilised result = topple_the_rest(session, start, std::move(partly), kept, options);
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
    lowered += std::min(margin, UINT64_MAX - lowered);
    margin = std::max<std::uint64_t>(corrections < 2 ? lowered / 2 : lowered,
                                     2 + std::min(start.width(), start.height()) / 10);
    guess = std::move(result.odometer);
  }
}

}  // namespace scree::sandpile
