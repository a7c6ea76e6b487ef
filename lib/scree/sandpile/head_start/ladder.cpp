#include "scree/sandpile/head_start/ladder.hpp"

#include <algorithm>

#include "scree/sandpile/head_start/resample.hpp"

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
