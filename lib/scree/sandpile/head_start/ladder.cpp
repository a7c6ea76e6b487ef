#include "scree/sandpile/head_start/ladder.hpp"

#include <algorithm>

#include "scree/sandpile/head_start/resample.hpp"
#include "scree/sandpile/toppling.hpp"

namespace scree::sandpile {
namespace {

template <class Halve>
std::vector<Rung> descend(Rung finest, const Halve& halve) {
  std::vector<Rung> ladder;
  ladder.push_back(std::move(finest));
  while (ladder.size() == 1 || ladder.back().domain.breadth(ladder.back().cells) > kCoarsestSide)
    ladder.push_back(halve(ladder.back()));
  std::reverse(ladder.begin(), ladder.end());
  return ladder;
}

}  // namespace

std::vector<Rung> ladder_of(runtime::Session& session, RawView start, const Census& census,
                            const Domain& domain) {
  const Shrinker shrinker(session, start, census);
  return descend({start.extent(), domain, start}, [&](const Rung& fine) {
    Heights coarse = shrinker.shrink(fine.start, halved(fine.cells));
    Domain shape = fine.domain.shrunk(coarse.extent());
    shape.clear_outside(coarse.view(), session.ranks());
    return Rung{coarse.extent(), std::move(shape), coarse.view(), std::move(coarse)};
  });
}

std::vector<Rung> ladder_of(Extent cells) {
  return descend({cells}, [](const Rung& fine) { return Rung{halved(fine.cells)}; });
}

void check_room_for_finest_tiles(const runtime::Session& session, Extent cells, const Options& options) {
  const Settings& settings = options.settings;
  if (!settings.tile_width && !settings.tile_height && !settings.depth) return;
  const Census busy{
      .grains = 4 * static_cast<std::uint64_t>(cells.cells()), .unstable_cells = cells.cells(), .tallest = 4};
  const Plan plan = choose_plan(settings, cells, 1, busy, session);
  require_memory_to_topple(session, TopplingRule(plan, session.machine().l1_bytes), plan, cells, 1);
}

Options options_at(Index level, const std::vector<Rung>& ladder, const Options& options) {
  const Index levels = std::ssize(ladder);
  if (level < 1 || level > levels) options.watch.keeper->refuse("it has no such level");
  Options at_level = options;
  at_level.domain = ladder[level - 1].domain;
  if (level < levels) at_level.watch = options.watch.unseen();
  if (options.observer) {
    at_level.observer = [&options, level, levels](const Status& status) {
      options.observer({level, levels, status.phase, status.toppling});
    };
  }
  return at_level;
}

}  // namespace scree::sandpile
