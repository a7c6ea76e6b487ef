#include <fmt/format.h>

#include "scree/avalanche.hpp"
#include "scree/avalanche/chains.hpp"
#include "scree/engine/driver.hpp"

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

// All that a checkpoint holds. docs/checkpoints.md lists the arrays.
struct State {
  Chains chains;
  Largest largest;
  Index drops = 0;  // made so far

  void transfer(engine::Archive& archive) {
    archive.field("chains' piles", chains.pile_words());
    archive.field("chains' tallies", chains.tally_words());
    archive.field("largest avalanche", largest.drop_words());
    archive.field("largest avalanche's odometer", largest.odometer_words());
    archive.field(kDropsMade, drops);
  }
};

class Dropping : public engine::Run {
 public:
  Dropping(const runtime::Ranks& ranks, const Experiment& experiment, const Options& options, State& state)
      : ranks_(ranks),
        experiment_(experiment),
        options_(options),
        state_(state),
        pace_(experiment.chains, options.log ? kMostLoggedABatch : experiment.drops) {
    // The first scene needs the first chain's pile.
    start_chains(options.watch.pause_test());
  }

  Index step() const override { return state_.drops; }
  bool is_finished() const override { return step() == experiment_.drops; }

  void advance(Index stop, const engine::Controls& controls) override {
    if (!all_started_) return start_chains(controls.wants_pause);
    stop = std::min(stop, experiment_.drops);
    do {
      drop_until(std::min(stop, step() + pace_.drops()));
    } while (step() < stop && ranks_.all(!controls.wants_pause || !controls.wants_pause()));
  }

  engine::Scene scene() override {
    constexpr Index kUsualPictures = 1000;
    return {.usual_interval = std::max(experiment_.chains, experiment_.drops / kUsualPictures),
            .cells = experiment_.cells,
            .rim = 1,
            .draw = [this](const auto& use) { state_.chains.draw_first_pile(use); }};
  }

 private:
  static constexpr Index kMostLoggedABatch = Index{1} << 17;

  void start_chains(const engine::PauseTest& wants_pause) {
    all_started_ = state_.chains.start(wants_pause, [this] { report(); });
  }

  void drop_until(Index end) {
    const runtime::Stopwatch stopwatch;
    const std::span<const Drop> drops =
        state_.chains.advance(step(), end, state_.largest, options_.log != nullptr);
    pace_.learn(end - step(), ranks_.maximum(stopwatch.seconds()));
    if (options_.log) ranks_.on_first([&] { options_.log(drops); });
    state_.drops = end;
    report();
  }

  void report() const {
    if (options_.observer) options_.observer(step());
  }

  const runtime::Ranks& ranks_;
  const Experiment& experiment_;
  const Options& options_;
  State& state_;
  Pace pace_;
  bool all_started_ = false;
};

}  // namespace

Result run(runtime::Session& session, const Problem& problem, const Options& options) {
  const Experiment& experiment = problem;
  const engine::Hooks& hooks = options.watch;
  const runtime::Ranks& ranks = session.ranks();
  ranks.check_same_problem(description_of(experiment));
  check_experiment(experiment);
  if (options.log && hooks.holds(kDropsMade))
    throw InputError("A resumed run can't be logged: a checkpoint doesn't hold the earlier avalanches.");

  State state{{session, experiment}, Largest(experiment.cells)};
  const engine::Registration saved = hooks.attach(state);
  const auto& [chains, largest, drops] = state;
  const Index resumed_topplings = topplings_in(chains.all(&Tally::sums));
  const std::vector<WarmUp> resumed_warm_ups = chains.all(&Tally::warm_up);
  Dropping dropping(ranks, experiment, options, state);
  engine::drive(dropping, hooks);
  hooks.save(/*always=*/true);

  Result result{statistics_of(chains.all(&Tally::sums), chains.all(&Tally::taller_heights)),
                chains.histograms(), largest.drop(), Grid<std::uint16_t>(experiment.cells),
                resumed_topplings};
  for (const WarmUp& chain : resumed_warm_ups) result.warm_up_topplings -= chain.topplings;
  for (const WarmUp& chain : chains.all(&Tally::warm_up)) {
    result.warm_up_drops += chain.drops;
    result.longest_warm_up = std::max(result.longest_warm_up, chain.drops);
    result.warm_up_topplings += chain.topplings;
  }
  copy_cells(largest.odometer(), result.largest_odometer.view());
  return result;
}

}  // namespace scree::avalanche
