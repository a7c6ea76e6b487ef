#include "scree/avalanche/drive.hpp"

#include <fmt/format.h>

#include "scree/avalanche/chains.hpp"
#include "scree/geometry/error.hpp"

namespace scree::avalanche {
namespace {

constexpr const char* kDropsMade = "drops made";

// Sizes batches by the time that they take, so that a pause is never far off.
class Pace {
 public:
  Pace(Index least, Index most) : least_(least), most_(most), drops_(least) {}

  Index drops() const { return drops_; }

  void learn(Index drops, double seconds) {
    constexpr double kSecondsABatch = 0.25;
    // Slowly upwards, since a short batch says little about the rare large avalanches.
    const double fitting = static_cast<double>(drops) * kSecondsABatch / std::max(seconds, 1e-9);
    drops_ =
        std::clamp(static_cast<Index>(std::min(fitting, 2 * static_cast<double>(drops_))), least_, most_);
  }

 private:
  Index least_;
  Index most_;
  Index drops_;
};

Index topplings_in(const std::vector<Sums>& chains) {
  Index topplings = 0;
  for (const Sums& chain : chains) topplings += chain.total.topplings;
  return topplings;
}

}  // namespace

Result drive(runtime::Session& session, const Experiment& experiment, const Options& options) {
  constexpr Index kMostLoggedABatch = Index{1} << 17;
  constexpr Index kUsualPictures = 1000;
  const engine::Watch& watch = options.watch;
  const runtime::Ranks& ranks = session.ranks();
  const Site at = experiment.at.value_or(Site{-1, -1});
  ranks.check_same_problem(fmt::format("{} drops at {},{} on {} chains of {}x{} cells, with seed {}",
                                       experiment.drops, at.row, at.column, experiment.chains,
                                       experiment.cells.width, experiment.cells.height, experiment.seed));
  check_experiment(experiment);
  if (options.log && watch.holds(kDropsMade))
    throw InputError("A resumed run can't be logged: a checkpoint doesn't hold the earlier avalanches.");

  Chains chains(session, experiment, watch);
  Largest largest(experiment.cells, watch);
  Index made = 0;
  const engine::Kept kept = watch.keep(kDropsMade, made);
  const Index resumed_topplings = topplings_in(chains.sums());
  const engine::PauseTest wants_pause = watch.pause_test();
  const auto report = [&] {
    if (options.observer) options.observer(made);
  };
  const auto scene = [&] {
    return engine::Scene{made,
                         made == experiment.drops,
                         std::max(experiment.chains, experiment.drops / kUsualPictures),
                         experiment.cells,
                         1,
                         [&](const auto& use) { chains.draw_first_pile(use); }};
  };

  for (bool started = false; !started;) {
    watch.next_stop(made, experiment.drops);  // so that the keeper expects progress
    started = chains.start(wants_pause, report);
    watch.pause(scene());
  }

  Pace pace(experiment.chains, options.log ? kMostLoggedABatch : experiment.drops);
  while (made < experiment.drops) {
    const Index stop = watch.next_stop(made, experiment.drops);
    const Index end = std::min(stop, made + pace.drops());
    const runtime::Stopwatch stopwatch;
    const std::vector<Drop> drops = chains.advance(made, end, largest, options.log != nullptr);
    pace.learn(end - made, ranks.maximum(stopwatch.seconds()));
    if (options.log) ranks.on_first([&] { options.log(drops); });
    made = end;
    report();
    if (made == stop || !ranks.all(!wants_pause || !wants_pause())) watch.pause(scene());
  }
  watch.rest(true);

  Result result{statistics_of(chains.sums()), chains.histograms(), largest.drop(),
                Grid<std::uint16_t>(experiment.cells), resumed_topplings};
  copy_cells(largest.odometer(), result.largest_odometer.view());
  return result;
}

}  // namespace scree::avalanche
