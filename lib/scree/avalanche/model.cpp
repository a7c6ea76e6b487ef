#include "scree/avalanche/model.hpp"

#include <cmath>
#include <set>
#include <utility>

namespace scree::avalanche {
namespace {

// An empty pile gains sand, and a stationary one doesn't. So the warm-up lasts until a window of drops has
// lost as many grains as it brought. That picks a moment just after a large loss, which one more window
// forgets. The drops are at random even if the experiment's are not, since the stationary state is the same
// for any.
bool warm_up(const Experiment& experiment, Stream stream, std::byte* pile, WarmUp& so_far, Dynamics& dynamics,
             const std::function<bool()>& gives_way) {
  constexpr Index kTopplingsBetweenLooks = Index{1} << 22;
  const Index window = std::max<Index>(64, 8 * std::llround(std::sqrt(experiment.cells.cells())));
  const RandomSites sites(experiment);
  for (Index next_look = so_far.topplings + kTopplingsBetweenLooks;
       so_far.end == 0 || so_far.drops < so_far.end;) {
    const Index grain = kFirstWarmUpGrain + so_far.drops++;
    const Avalanche avalanche = dynamics.drop(pile, sites.of(stream, grain), stream, grain);
    so_far.topplings += avalanche.topplings;
    so_far.window_loss += avalanche.loss;
    if (so_far.end == 0 && so_far.drops % window == 0 && std::exchange(so_far.window_loss, 0) >= window)
      so_far.end = so_far.drops + window;
    if (so_far.topplings < next_look) continue;
    if (gives_way()) return false;
    next_look = so_far.topplings + kTopplingsBetweenLooks;
  }
  return true;
}

}  // namespace

Footprint footprint_of(const Experiment& experiment) {
  if (experiment.model == Model::oslo) return oslo_footprint(experiment.cells.width);
  return experiment.is_square_btw() ? square_footprint(experiment.cells)
                                    : graph_footprint(experiment.graph());
}

std::unique_ptr<Dynamics> dynamics_of(const Experiment& experiment) {
  if (experiment.model == Model::oslo) return oslo_dynamics(experiment.cells.width);
  if (experiment.is_square_btw()) return square_dynamics(experiment.cells);
  return graph_dynamics(experiment.graph(), experiment.sinks, experiment.model == Model::manna);
}

RandomSites::RandomSites(const Experiment& experiment) : cells_(experiment.cells) {
  std::set<Index> sinks;
  for (const Site sink : experiment.sinks) sinks.insert(sink.row * cells_.width + sink.column);
  for (const Index sink : sinks) live_before_.push_back(sink - std::ssize(live_before_));
}

Site RandomSites::of(Stream stream, Index grain) const {
  if (live_before_.empty()) return draw_site(stream, grain, cells_);
  const Index live = draw_site(stream, grain, {cells_.cells() - std::ssize(live_before_), 1}).column;
  const Index cell = live + (std::ranges::upper_bound(live_before_, live) - live_before_.begin());
  return {cell / cells_.width, cell % cells_.width};
}

void start_chain(const Experiment& experiment, Stream stream, std::byte* pile, Tally& tally,
                 Dynamics& dynamics, const std::function<bool()>& gives_way) {
  if (tally.warm_up.drops == 0) {
    tally.warm_up.topplings = dynamics.start(stream, pile);
    tally.warm_up.drops = tally.warm_up.topplings > 0 ? 1 : 0;
  }
  if (experiment.model != Model::manna ||
      warm_up(experiment, stream, pile, tally.warm_up, dynamics, gives_way))
    tally.started = 1;
}

}  // namespace scree::avalanche
