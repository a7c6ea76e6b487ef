#include "scree/avalanche.hpp"

#include <boost/test/unit_test.hpp>
#include <cmath>
#include <csignal>

#include "scree/geometry/error.hpp"
#include "scree/sandpile/picture.hpp"
#include "tests/avalanche/plain.hpp"
#include "tests/support/scratch.hpp"

namespace scree::test {
namespace {

std::vector<std::uint16_t> largest_odometer_of(const avalanche::Result& result) {
  const View<std::uint16_t> odometer = result.largest_odometer.view();
  return {odometer.row(0), odometer.row(odometer.height())};
}

bool same_findings(const avalanche::Result& one, const avalanche::Result& other) {
  return one.statistics == other.statistics && one.histograms == other.histograms &&
         one.largest == other.largest && largest_odometer_of(one) == largest_odometer_of(other);
}

// Each drop in turn, on plain piles.
struct PlainExperiment {
  explicit PlainExperiment(const avalanche::Experiment& experiment) {
    for (std::uint32_t chain = 0; chain < experiment.chains; ++chain)
      piles.push_back(unpacked(experiment.cells, drawn_pile({experiment.seed, chain}, experiment.cells)));
    for (Index number = 0; number < experiment.drops; ++number) {
      const auto chain = static_cast<std::uint32_t>(number % experiment.chains);
      const avalanche::Site site = experiment.at.value_or(
          avalanche::draw_site({experiment.seed, chain}, number / experiment.chains, experiment.cells));
      drops.push_back({number, site, piles[chain].drop(site)});
      tally.add(drops.back().avalanche);
      if (number > 0 && drops.back().avalanche.topplings <= largest.avalanche.topplings) continue;
      largest = drops.back();
      largest_odometer = piles[chain].odometer;
    }
  }

  std::vector<PlainAvalanches> piles;
  std::vector<avalanche::Drop> drops;
  avalanche::Tally tally;
  avalanche::Drop largest;
  std::vector<std::uint16_t> largest_odometer;
};

// Cuts the batches at every multiple of `interval`.
struct DropObserver : engine::SceneObserver {
  DropObserver(Index every, std::function<void(const engine::Scene&)> action)
      : interval(every), on_scene(std::move(action)) {}
  void show(const engine::Scene& scene) override { on_scene(scene); }
  Index next_stop(Index step) const override { return round_up(step + 1, interval); }
  bool wants_pause() const override { return impatient; }

  Index interval;
  std::function<void(const engine::Scene&)> on_scene;
  bool impatient = false;
};

void check_estimate(const avalanche::Estimate& estimate, double exact, double largest_error) {
  BOOST_TEST(std::abs(estimate.value - exact) < 4 * estimate.error.value());
  BOOST_TEST(estimate.error.value() < largest_error);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(avalanche_experiment)

BOOST_AUTO_TEST_CASE(bins_cover_every_value_once) {
  BOOST_TEST((avalanche::lowest_in(0) == 0 && avalanche::lowest_in(1) == 1));
  for (Index bin = 0; bin < avalanche::bin_of(INT64_MAX); ++bin) {
    const Index low = avalanche::lowest_in(bin);
    const Index high = avalanche::lowest_in(bin + 1);
    BOOST_TEST((avalanche::bin_of(low) == bin && avalanche::bin_of(high - 1) == bin), bin);
    BOOST_TEST(high - low <= std::max<Index>(1, low / 4));
  }
}

BOOST_AUTO_TEST_CASE(it_agrees_with_plain_piles) {
  runtime::Session session;
  for (const avalanche::Experiment& experiment : {avalanche::Experiment{{35, 20}, 500, 7, 1},
                                                  {{9, 12}, 300, 1, 2, avalanche::Site{10, 3}},
                                                  {{1, 1}, 50, 3},
                                                  {{2, 2}, 1, 1}}) {
    const PlainExperiment plain(experiment);
    std::vector<avalanche::Drop> logged;
    std::string last_picture;
    DropObserver observer(INT32_MAX, [&](const engine::Scene& scene) {
      if (scene.is_last) scene.draw([&](const io::Picture& picture) { last_picture = io::hash_of(picture); });
    });
    const avalanche::Result result =
        avalanche::run(session, experiment,
                       {.log = [&](auto drops) { logged.insert(logged.end(), drops.begin(), drops.end()); },
                        .watch = {nullptr, {&observer}}});
    BOOST_TEST((logged == plain.drops));
    BOOST_TEST(
        (result.statistics.total == plain.tally.sums.total && result.histograms == plain.tally.histograms));
    BOOST_TEST((result.largest == plain.largest && largest_odometer_of(result) == plain.largest_odometer));
    BOOST_TEST(result.statistics.density.error.has_value() == (experiment.chains > 1));
    std::vector<int> first = plain.piles.front().heights;
    BOOST_TEST(last_picture == io::hash_of(sandpile::picture_of(View(first.data(), experiment.cells))));
  }
}

BOOST_AUTO_TEST_CASE(the_means_are_the_exact_ones) {
  runtime::Session session;
  const auto statistics = [&](const avalanche::Experiment& experiment) {
    return avalanche::run(session, experiment).statistics;
  };
  check_estimate(statistics({{3, 3}, 400000, 64}).means[0], 0.819444, 0.002);
  const avalanche::Statistics sixteen = statistics({{16, 16}, 400000, 64});
  check_estimate(sixteen.means[0], 11.338215, 0.02);
  check_estimate(sixteen.means[3], 1, 0.001);
  // -Δv = 1 on 3x3 has 9/8 at the centre. A chain of one drop is as good as a long one: there is no warm-up.
  check_estimate(statistics({{3, 3}, 2000, 2000, 0, avalanche::Site{1, 1}}).means[0], 1.125, 0.06);
}

// The edges lower the density by about 1 / side, so two sides give the limit.
BOOST_AUTO_TEST_CASE(the_heights_tend_to_those_of_the_plane) {
  runtime::Session session;
  const auto small = avalanche::run(session, {{96, 96}, 20000, 64}).statistics;
  const auto large = avalanche::run(session, {{192, 192}, 10000, 64}).statistics;
  BOOST_TEST(std::abs(2 * large.density.value - small.density.value - 17.0 / 8) < 0.002);
  constexpr std::array kExact{0.0736, 0.1739, 0.3063, 0.4462};
  for (std::size_t height = 0; height < 4; ++height) {
    const double limit =
        2 * large.height_probabilities[height].value - small.height_probabilities[height].value;
    BOOST_TEST(std::abs(limit - kExact[height]) < 0.0015, height << ": " << limit);
  }
}

BOOST_AUTO_TEST_CASE(workers_batches_and_resuming_change_nothing) {
  const avalanche::Experiment experiment{{40, 33}, 3000, 5, 9};
  const auto run = [&](Index workers, const char* scheduler, const avalanche::Options& options) {
    runtime::Session session({.workers = workers, .scheduler = scheduler});
    return avalanche::run(session, experiment, options);
  };
  const avalanche::Result expected = run(1, "lws", {});

  // While only some chains have starts, in the middle of a turn of the chains, and at the end.
  for (const Index stop : {0, 1717, 3000}) {
    const Scratch folder;
    engine::Checkpointer saver({.save_to = folder / "saved"});
    DropObserver stopper(101, [&](const engine::Scene& scene) {
      if (scene.step == stop) saver.ask_to_stop(SIGINT);
    });
    stopper.impatient = stop == 0;
    BOOST_CHECK_THROW(run(3, "eager", {.watch = {&saver, {&stopper}}}), engine::Stopped);

    engine::Checkpointer loader({.resume_from = folder / "saved"});
    BOOST_CHECK_THROW(run(1, "lws", {.log = [](auto /*drops*/) {}, .watch = {&loader}}), InputError);
    const avalanche::Result resumed = run(2, "dmda", {.watch = {&loader}});
    BOOST_TEST(same_findings(resumed, expected), stop);
    BOOST_TEST((resumed.resumed_topplings > 0) == (stop > 0));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
