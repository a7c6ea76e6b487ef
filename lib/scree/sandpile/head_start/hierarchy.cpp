#include "scree/sandpile/head_start/hierarchy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scree/engine/simulation.hpp"
#include "scree/sandpile/head_start/folded_toppling.hpp"
#include "scree/sandpile/head_start/resample.hpp"
#include "scree/sandpile/head_start/symmetry.hpp"
#include "scree/sandpile/kernel.hpp"
#include "scree/sandpile/lattice/coarsen.hpp"

namespace scree::sandpile {
namespace {

template <class Halve>
std::vector<Level> descend(Level finest, const Halve& halve) {
  std::vector<Level> hierarchy;
  hierarchy.push_back(std::move(finest));
  while (hierarchy.size() == 1 || hierarchy.back().domain.breadth(hierarchy.back().fold.whole) >
                                      coarsest_side(hierarchy.back().domain))
    hierarchy.push_back(halve(hierarchy.back()));
  std::reverse(hierarchy.begin(), hierarchy.end());
  return hierarchy;
}

Level finest_level(runtime::Session& session, RawView start, const Fold& fold, const Domain& domain) {
  const Rect kept = Rect::of(fold.kept());
  Level level{{fold, domain, start.window(kept)}};
  if (fold.flipped) {
    level.storage = Heights(fold.whole, start.cell_bytes(), {session.ranks()});
    copy_refolded(session, {start, session.ranks()}, {fold.whole}, level.storage, fold);
  } else if (session.ranks().several() && kept != start.bounds()) {
    level.storage = cropped_sand(session, start, kept);
  } else {
    return level;
  }
  level.sand = level.storage.view();
  return level;
}

}  // namespace

Index code_of(const Fold& fold) {
  return (fold.across ? 1 : 0) | (fold.down ? 2 : 0) | (fold.diagonal ? 4 : 0) | (fold.flipped ? 8 : 0);
}

Fold fold_of_levels(const Fold& found, const engine::Hooks& hooks) {
  const auto state = state_of(hooks);
  if (!state->toppling) return found;
  if (const auto code = state->symmetries) {
    const Fold saved{found.whole, (*code & 1) != 0, (*code & 2) != 0, (*code & 4) != 0, (*code & 8) != 0};
    if (saved.common_with(found) != saved) hooks.checkpointer()->refuse("its start has other symmetries");
    return saved;
  }
  // Version 1 flipped nothing, and its guess had only the symmetries that it toppled in.
  const Fold none{found.whole};
  if (state->toppling->heights.extent() == found.whole)
    return fold_of(state->attempts.value_or(State::Attempts{}), none).common_with(found);
  return found.flipped ? none : found;
}

std::vector<Level> hierarchy_of(runtime::Session& session, RawView start, const Census& census,
                                const Fold& fold, const Domain& domain,
                                std::optional<std::uint64_t> coarse_fill) {
  if (!domain.is_open_square()) {
    return descend(finest_level(session, start, fold, domain), [&](const Level& fine) {
      return lattice::coarser_level(session, fine, has_peaks(start, census));
    });
  }
  const Shrinker shrinker(session, start, census);
  return descend(finest_level(session, start, fold, domain), [&](const Level& fine) {
    const Extent cells = shrinker.smaller(fine.fold.whole);
    Level level{{fold.on(cells), fine.domain.shrunk(cells)}, {}, coarse_fill};
    if (coarse_fill) return level;
    level.storage = shrinker.shrink(fine.sand, fine.fold);
    level.sand = level.storage.view();
    level.domain.clear_outside(level.sand, session.ranks());
    return level;
  });
}

std::vector<Level> hierarchy_of(const Fold& fold) {
  const auto level_of = [&](Extent cells) {
    Level level;
    level.fold = fold.on(cells);
    level.fill = 0;
    return level;
  };
  return descend(level_of(fold.whole), [&](const Level& fine) { return level_of(halved(fine.fold.whole)); });
}

double head_start_bytes_per_cell(const Fold& fold, const Options& options) {
  if (!options.domain.is_open_square()) return kLatticeBytesPerCell;
  if (!options.domain.is_rectangle()) return kMaskedBytesPerCell;
  // The odometer, the density and the coarse grids of the solver; the result; and the odometer unfolded.
  const double kept_share = (fold.across ? 0.5 : 1) * (fold.down ? 0.5 : 1);
  return 13 * kept_share + 2 + (options.keep_odometer && (kept_share < 1 || fold.flipped) ? 8 : 0);
}

void check_room_for_levels(const runtime::Ranks& ranks, const Fold& fold, const Options& options) {
  const auto [width, height] = fold.whole;
  ranks.require_memory(
      head_start_bytes_per_cell(fold, options) * static_cast<double>(width) * static_cast<double>(height),
      fmt::format("The head start on {}x{} cells", width, height));
}

void check_room_for_finest_tiles(const runtime::Session& session, Extent cells, const Options& options) {
  const Settings& settings = options.settings;
  if (!options.domain.is_open_square() || (!settings.tile_width && !settings.tile_height && !settings.depth))
    return;
  const Census busy{
      .grains = 4 * static_cast<std::uint64_t>(cells.cells()), .unstable_cells = cells.cells(), .tallest = 4};
  const Plan plan = choose_plan(settings, cells, 1, busy, session);
  TopplingKernel kernel(plan, session.machine().l1_bytes, cells);
  engine::require_memory_to_simulate(session, cells, 1, kernel, plan);
}

Options options_at(Index level, const std::vector<Level>& hierarchy, const Options& options) {
  const Index levels = std::ssize(hierarchy);
  if (level < 1 || level > levels) options.watch.checkpointer()->refuse("it has no such level");
  Options at_level = options;
  at_level.domain = hierarchy[level - 1].domain;
  if (level < levels) at_level.watch = options.watch.unseen();
  if (options.observer) {
    at_level.observer = [&options, level, levels](const Status& status) {
      options.observer({level, levels, status.phase, status.toppling});
    };
  }
  return at_level;
}

}  // namespace scree::sandpile
