#include "scree/sandpile/head_start/folded_toppling.hpp"

#include "scree/sandpile/head_start/relays.hpp"
#include "scree/sandpile/head_start/symmetry.hpp"
#include "scree/sandpile/toppling.hpp"

namespace scree::sandpile {
namespace {

// On a shorter side, the halo beyond the mirror costs about what the fold saves.
constexpr Index kShortestToppledFolded = 400;

Fold fold_to_topple(const runtime::Session& session, const Fold& stored, const Options& options) {
  const Settings& settings = options.settings;
  const auto [width, height] = stored.whole;
  Fold fold{.whole = stored.whole, .flipped = stored.flipped};
  // Only the kernels with ghosts know mirrors, and the user's tiles are tiles of the whole.
  if (settings.tile_width || settings.tile_height || settings.depth ||
      needs_overflow_zone(settings.kernel, settings.order)) {
    return fold;
  }
  fold.across = stored.across && width >= kShortestToppledFolded;
  fold.down = stored.down && height >= kShortestToppledFolded;
  fold.diagonal = stored.diagonal && !session.ranks().several();
  return fold;
}

}  // namespace

engine::ProgressCallback announce(const Options& options, std::string_view phase) {
  if (!options.observer) return {};
  options.observer({.phase = phase, .toppling = {}});
  return [&options, phase](const engine::Progress& progress) {
    options.observer({.phase = phase, .toppling = progress});
  };
}

Fold fold_of(const State::Attempts& attempts, const Fold& stored) {
  const auto is_folded = [](Index kept, Index whole) { return kept > 0 && kept < whole; };
  return {stored.whole, is_folded(attempts.kept.width, stored.whole.width),
          is_folded(attempts.kept.height, stored.whole.height), attempts.diagonal != 0, stored.flipped};
}

Toppled topple_folded(runtime::Session& session, PartlyToppled& partly, const Fold& stored,
                      State::Attempts& attempts, const Options& options) {
  Fold fold = fold_to_topple(session, stored, options);
  const auto relayed = [&] { return fold.with_relays(options.settings.order == Order::asynchronous); };
  if (const auto state = state_of(options.watch); state->toppling) {
    // Heights that were toppled without a symmetry may have lost it for the time being.
    Fold saved = fold_of(attempts, stored);
    fold = fold.common_with(saved);
    Heights& heights = state->toppling->heights;
    if (heights.extent() == stored.whole) saved.across = saved.down = false;  // as version 1 has them
    saved = saved.with_relays(heights.extent() != saved.kept());
    if (heights.extent() != saved.kept()) options.watch.checkpointer()->refuse("its grid has another size");
    heights.distribute(session.ranks());
    if (saved != relayed()) {
      heights = refolded(session, without_relays(session, std::move(heights), saved),
                         saved.with_relays(false), fold);
      heights = with_relays(session, std::move(heights), relayed());
    }
  } else {
    partly.heights =
        with_relays(session, refolded(session, std::move(partly.heights), stored, fold), relayed());
  }
  attempts.kept = fold.kept();
  attempts.diagonal = fold.diagonal ? 1 : 0;

  Toppled toppled =
      Toppling(session, std::move(partly.heights), relayed(), partly.top_row, options.watch, options.domain)
          .run(options.settings, announce(options, "toppling"));
  toppled.heights =
      refolded(session, without_relays(session, std::move(toppled.heights), relayed()), fold, stored);
  attempts.iterations += toppled.iterations;
  return toppled;
}

}  // namespace scree::sandpile
