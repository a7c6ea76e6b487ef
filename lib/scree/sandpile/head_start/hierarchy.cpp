#include "scree/sandpile/head_start/hierarchy.hpp"

#include <algorithm>

#include "scree/engine/simulation.hpp"
#include "scree/sandpile/head_start/resample.hpp"
#include "scree/sandpile/kernel.hpp"

namespace scree::sandpile {
namespace {

template <class Halve>
std::vector<Level> descend(Level finest, const Halve& halve) {
  std::vector<Level> hierarchy;
  hierarchy.push_back(std::move(finest));
  while (hierarchy.size() == 1 || hierarchy.back().domain.breadth(hierarchy.back().cells) > kCoarsestSide)
    hierarchy.push_back(halve(hierarchy.back()));
  std::reverse(hierarchy.begin(), hierarchy.end());
  return hierarchy;
}

}  // namespace

std::vector<Level> hierarchy_of(runtime::Session& session, RawView start, const Census& census,
                                const Domain& domain) {
  const Shrinker shrinker(session, start, census);
  return descend({start.extent(), domain, start}, [&](const Level& fine) {
    Heights coarse = shrinker.shrink(fine.start, halved(fine.cells));
    Domain shape = fine.domain.shrunk(coarse.extent());
    shape.clear_outside(coarse.view(), session.ranks());
    return Level{coarse.extent(), std::move(shape), coarse.view(), std::move(coarse)};
  });
}

std::vector<Level> hierarchy_of(Extent cells) {
  return descend({cells}, [](const Level& fine) { return Level{halved(fine.cells)}; });
}

void check_room_for_finest_tiles(const runtime::Session& session, Extent cells, const Options& options) {
  const Settings& settings = options.settings;
  if (!settings.tile_width && !settings.tile_height && !settings.depth) return;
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
