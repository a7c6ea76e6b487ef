#include <boost/test/unit_test.hpp>

#include <cmath>
#include <csignal>
#include <map>
#include <numeric>
#include <set>

#include "scree/avalanche.hpp"
#include "scree/avalanche/model.hpp"
#include "tests/support/graph_pile.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/targets.hpp"

namespace scree::test {
namespace {

using avalanche::Avalanche;
using avalanche::Experiment;
using avalanche::Site;

Experiment experiment_on(const GraphPile& graph, avalanche::Model model, Index drops, Index chains) {
  Experiment experiment{graph.extent, drops, chains, 5, {}, model, graph.connectivity};
  for (Index cell = 0; cell < graph.extent.cells(); ++cell) {
    if (graph.sinks[cell]) experiment.sinks.push_back({cell / graph.extent.width, cell % graph.extent.width});
  }
  return experiment;
}

// One pile, by the kernel alone.
struct KernelPile {
  KernelPile(const Experiment& experiment, std::uint32_t chain)
      : cells(experiment.cells),
        memory(footprint_of(experiment).pile_bytes),
        dynamics(dynamics_of(experiment)) {
    dynamics->start({experiment.seed, chain}, memory.data());
  }

  GraphPile::Counts heights() const {
    GraphPile::Counts all;
    for (Index cell = 0; cell < cells.cells(); ++cell)
      all.push_back(dynamics->height(memory.data(), {cell / cells.width, cell % cells.width}));
    return all;
  }

  Extent cells;
  Buffer memory;
  std::unique_ptr<avalanche::Dynamics> dynamics;
};

// The mean topplings of a sandpile's drop at random: the mean of v, where d v - (its neighbours) = 1.
double exact_mean_topplings(const GraphPile& graph) {
  std::vector<double> v(graph.extent.cells());
  for (int sweep = 0; sweep < 20000; ++sweep) {
    for (Index cell = 0; cell < std::ssize(v); ++cell) {
      double sum = 1;
      for (const Index next : graph.neighbours(cell)) sum += next == GraphPile::kSink ? 0 : v[next];
      v[cell] = graph.sinks[cell] ? 0 : sum / static_cast<double>(graph.degree);
    }
  }
  return std::reduce(v.begin(), v.end()) / static_cast<double>(std::ranges::count(graph.sinks, false));
}

void check_near(const avalanche::Estimate& estimate, double expected, double other_error = 0) {
  BOOST_TEST(std::abs(estimate.value - expected) <= 4.5 * std::hypot(*estimate.error, other_error),
             estimate.value << " +- " << *estimate.error << " against " << expected);
  BOOST_TEST(*estimate.error < 0.04 * expected);
}

// A site at a time, with its own random numbers. `topple(cell)` returns the grains that are lost.
template <class IsUnstable, class Topple>
Avalanche plain_avalanche(Index cells, const IsUnstable& is_unstable, const Topple& topple) {
  Avalanche avalanche;
  std::set<Index> toppled;
  for (;; ++avalanche.duration) {
    std::vector<Index> unstable;
    for (Index cell = 0; cell < cells; ++cell) {
      if (is_unstable(cell)) unstable.push_back(cell);
    }
    if (unstable.empty()) return avalanche;
    for (const Index cell : unstable) avalanche.loss += topple(cell);
    avalanche.topplings += std::ssize(unstable);
    toppled.insert(unstable.begin(), unstable.end());
    avalanche.area = std::ssize(toppled);
  }
}

void check_against_plain(const Experiment& experiment, Index drops,
                         const std::function<Avalanche()>& plain_drop) {
  runtime::Session session;
  const avalanche::Statistics found = avalanche::run(session, experiment).statistics;
  for (Index drop = 0; drop < drops / 4; ++drop) plain_drop();
  avalanche::Tally plain;
  for (Index drop = 0; drop < drops; ++drop) plain.add(plain_drop());
  const double fewer = std::sqrt(static_cast<double>(experiment.drops) / static_cast<double>(drops));
  for (std::size_t i = 0; i < avalanche::kQuantities.size(); ++i) {
    BOOST_TEST_INFO_SCOPE(avalanche::kQuantities[i].name);
    check_near(
        found.means[i],
        static_cast<double>(plain.sums.total.*avalanche::kQuantities[i].member) / static_cast<double>(drops),
        fewer * *found.means[i].error);
  }
}

class Impatient : public engine::SceneObserver {
 public:
  Impatient(engine::Checkpointer& checkpointer, Index scenes)
      : checkpointer_(checkpointer), scenes_(scenes) {}
  void show(const engine::Scene& scene) override {
    scene.draw([](const io::Picture& picture) { BOOST_TEST(!io::hash_of(picture).empty()); });
    if (--scenes_ == 0) checkpointer_.ask_to_stop(SIGINT);
  }
  Index next_stop(Index step) const override { return step + 7; }
  bool wants_pause() const override { return true; }

 private:
  engine::Checkpointer& checkpointer_;
  Index scenes_;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(avalanche_models)

BOOST_AUTO_TEST_CASE(a_sandpile_avalanche_on_any_graph_is_the_plain_one) {
  Random random(3);
  for (int trial = 0; trial < 60; ++trial) {
    const GraphPile graph = random_graph(random, 20, true);
    const Experiment experiment = experiment_on(graph, avalanche::Model::btw, 1, 1);
    if (std::ssize(experiment.sinks) == graph.extent.cells()) continue;
    const KernelPile kernel(experiment, 0);
    BOOST_TEST_REQUIRE(graph.is_recurrent(kernel.heights()));
    const avalanche::RandomSites sites(experiment);
    for (Index grain = 0; grain < 20; ++grain) {
      const Site site = sites.of({}, grain);
      GraphPile pile = graph.with(kernel.heights());
      BOOST_TEST_REQUIRE(!graph.sinks[site.row * graph.extent.width + site.column]);
      ++pile.heights[site.row * graph.extent.width + site.column];
      const Avalanche expected = plain_avalanche(
          graph.extent.cells(), [&](Index cell) { return pile.heights[cell] >= pile.degree; },
          [&](Index cell) {
            pile.topple(cell, 1);
            return std::ranges::count(pile.neighbours(cell), GraphPile::kSink);
          });
      BOOST_TEST_REQUIRE((kernel.dynamics->drop(kernel.memory.data(), site, {}, grain) == expected));
      std::vector<std::uint16_t> odometer(graph.extent.cells());
      kernel.dynamics->record(kernel.memory.data(), site, {odometer.data(), graph.extent});
      BOOST_TEST_REQUIRE((kernel.heights() == pile.heights && std::ranges::equal(odometer, pile.odometer)));
    }
  }
}

// These have double bonds and loops.
BOOST_AUTO_TEST_CASE(starts_are_uniform_over_the_recurrent_configurations) {
  for (const GraphPile& graph :
       {GraphPile({.periodic = {.x = true}}, {2, 2}), GraphPile({LatticeKind::honeycomb}, {2, 2}),
        GraphPile({LatticeKind::triangular, {.y = true}}, {3, 1})}) {
    constexpr std::uint32_t kDraws = 10000;
    std::map<GraphPile::Counts, double> seen;
    for (std::uint32_t chain = 0; chain < kDraws; ++chain)
      ++seen[KernelPile(experiment_on(graph, avalanche::Model::btw, 1, 1), chain).heights()];
    double recurrent = 0;
    for (Index number = 0; number < std::llround(std::pow(graph.degree, graph.extent.cells())); ++number) {
      GraphPile::Counts heights(graph.extent.cells());
      std::uint64_t rest = number;
      for (auto& height : heights) height = std::exchange(rest, rest / graph.degree) % graph.degree;
      recurrent += graph.is_recurrent(heights) ? 1 : 0;
    }
    double chi_squared = 0;
    for (const auto& [heights, count] : seen)
      chi_squared += std::pow(count - kDraws / recurrent, 2) / (kDraws / recurrent);
    BOOST_TEST(static_cast<double>(seen.size()) == recurrent);
    BOOST_TEST(chi_squared < recurrent + 5 * std::sqrt(2 * recurrent));
  }
}

// A Manna toppling sends 2 grains where the sandpile's sends d. A chain of a few drops shows any bias of its
// start.
BOOST_AUTO_TEST_CASE(mean_topplings_are_exact_from_the_first_drop) {
  runtime::Session session;
  std::vector<bool> one_sink(36);
  one_sink[7] = true;
  for (const GraphPile& graph : {GraphPile({LatticeKind::triangular}, {7, 6}),
                                 GraphPile({LatticeKind::honeycomb, {.x = true}}, {6, 5}),
                                 GraphPile({LatticeKind::moore, {true, true}}, {6, 6}, one_sink),
                                 GraphPile({LatticeKind::cubic, {.z = true}, 3}, {4, 12})}) {
    for (const avalanche::Model model : {avalanche::Model::btw, avalanche::Model::manna}) {
      BOOST_TEST_INFO_SCOPE(description_of(graph.connectivity.lattice).name << " " << name_of(model));
      const auto done = avalanche::run(session, experiment_on(graph, model, 16000, 2000));
      check_near(done.statistics.means[0],
                 exact_mean_topplings(graph) *
                     (model == avalanche::Model::manna ? static_cast<double>(graph.degree) / 2 : 1));
      BOOST_TEST((done.longest_warm_up >= 128) == (model == avalanche::Model::manna));
      BOOST_TEST(done.warm_up_drops >= 2000 * std::min<Index>(done.longest_warm_up, 128));
    }
  }
  for (const Index sites : {1, 2, 9})
    check_near(
        avalanche::run(session, {{sites, 1}, 12000, 6000, 1, {}, avalanche::Model::oslo}).statistics.means[0],
        static_cast<double>(sites));
}

BOOST_AUTO_TEST_CASE(densities_are_the_published_ones, *boost::unit_test::label("long")) {
  runtime::Session session;
  const auto density = [&](const Experiment& experiment) {
    return avalanche::run(session, experiment).statistics.density.value;
  };
  BOOST_TEST(std::abs(density({{16, 16}, 200000, 8, 0, {}, avalanche::Model::manna}) - 0.669) < 0.002);
  BOOST_TEST(std::abs(density({{32, 1}, 200000, 8, 0, {}, avalanche::Model::oslo}) - 1.684) < 0.002);
  BOOST_TEST(std::abs(density({{256, 1}, 200000, 8, 0, {}, avalanche::Model::oslo}) - 1.721) < 0.002);
  // The edges lower it by about 1 / side, so two sides give the limit.
  for (const auto& [lattice, exact] :
       {std::pair(LatticeKind::triangular, 10.0 / 3), {LatticeKind::honeycomb, 37.0 / 24}}) {
    const double limit = 2 * density({{128, 128}, 256, 256, 0, {}, avalanche::Model::btw, {lattice}}) -
                         density({{64, 64}, 1024, 1024, 0, {}, avalanche::Model::btw, {lattice}});
    BOOST_TEST(std::abs(limit - exact) < 0.004, limit);
  }
}

BOOST_AUTO_TEST_CASE(manna_has_the_means_of_a_plain_loop) {
  Random random(4);
  GraphPile pile({LatticeKind::triangular, {.x = true}}, {6, 7});
  const auto topple = [&](Index cell) {
    Index lost = 0;
    for (int grain = 0; grain < 2; ++grain, --pile.heights[cell]) {
      const Index next = pile.neighbours(cell)[random.between(0, 5)];
      next == GraphPile::kSink ? static_cast<void>(++lost) : static_cast<void>(++pile.heights[next]);
    }
    return lost;
  };
  check_against_plain(experiment_on(pile, avalanche::Model::manna, 200000, 64), 30000, [&] {
    ++pile.heights[random.between(0, pile.extent.cells() - 1)];
    return plain_avalanche(
        pile.extent.cells(), [&](Index cell) { return pile.heights[cell] >= 2; }, topple);
  });
}

BOOST_AUTO_TEST_CASE(oslo_has_the_means_of_a_plain_loop, *boost::unit_test::label("long")) {
  constexpr Index kSites = 70;
  Random random(5);
  std::vector<Index> slopes(kSites, 2);
  std::vector<Index> thresholds(kSites, 2);
  const auto topple = [&](Index site) {
    slopes[site] -= site + 1 < kSites ? 2 : 1;
    if (site > 0) ++slopes[site - 1];
    if (site + 1 < kSites) ++slopes[site + 1];
    thresholds[site] = random.between(1, 2);
    return site + 1 == kSites ? 1 : 0;
  };
  check_against_plain({{kSites, 1}, 1000000, 64, 0, {}, avalanche::Model::oslo}, 100000, [&] {
    ++slopes[0];
    return plain_avalanche(
        kSites, [&](Index site) { return slopes[site] > thresholds[site]; }, topple);
  });
}

// What each site has toppled accounts for the change in the slopes.
BOOST_AUTO_TEST_CASE(an_oslo_avalanche_balances_on_every_target) {
  for (const Index sites : {1, 63, 64, 65, 200}) {
    std::optional<GraphPile::Counts> first_result;
    on_every_target([&] {
      const KernelPile kernel({{sites, 1}, 1, 1, 0, {}, avalanche::Model::oslo}, 0);
      for (Index grain = 0; grain < 300; ++grain) {
        GraphPile::Counts slopes = kernel.heights();
        const Avalanche found = kernel.dynamics->drop(kernel.memory.data(), {}, {}, grain);
        std::vector<std::uint16_t> counts(sites);
        kernel.dynamics->record(kernel.memory.data(), {}, {counts.data(), {sites, 1}});
        for (Index site = 0; site < sites; ++site)
          slopes[site] +=
              (site > 0 ? counts[site - 1] : 1) + counts[std::min(site + 1, sites - 1)] - 2 * counts[site];
        BOOST_TEST_REQUIRE((slopes == kernel.heights()));
        BOOST_TEST_REQUIRE(
            (found == Avalanche{std::reduce(counts.begin(), counts.end(), Index{0}),
                                sites - std::ranges::count(counts, 0), found.duration, counts.back()}));
      }
      BOOST_TEST((kernel.heights() == first_result.value_or(kernel.heights())));
      first_result = kernel.heights();
    });
  }
}

// The first is stopped within its warm-up.
BOOST_AUTO_TEST_CASE(workers_pauses_and_resuming_change_nothing) {
  for (const auto& [experiment, scenes] :
       {std::pair(Experiment{{130, 130}, 40, 2, 1, {}, avalanche::Model::manna}, 1),
        {Experiment{{9, 8}, 300, 3, 1, {}, avalanche::Model::manna, {LatticeKind::honeycomb}}, 9},
        {Experiment{{70, 1}, 300, 3, 1, {}, avalanche::Model::oslo}, 9},
        {Experiment{{5, 12}, 300, 3, 1, {}, avalanche::Model::btw, {LatticeKind::cubic, {}, 3}}, 9}}) {
    const auto run = [&experiment = experiment](Index workers, const engine::Hooks& hooks) {
      runtime::Session session({.workers = workers});
      return avalanche::run(session, experiment, {.watch = hooks});
    };
    const Scratch folder;
    engine::Checkpointer saver({.save_to = folder / "saved"});
    Impatient stopper(saver, scenes);
    BOOST_CHECK_THROW(run(3, {&saver, {&stopper}}), engine::Stopped);
    engine::Checkpointer loader({.resume_from = folder / "saved"});
    const avalanche::Result resumed = run(2, {&loader});
    const avalanche::Result expected = run(1, {});
    BOOST_TEST((resumed.statistics == expected.statistics && resumed.histograms == expected.histograms &&
                resumed.largest == expected.largest));
    BOOST_TEST(resumed.warm_up_drops == expected.warm_up_drops);
    BOOST_TEST((resumed.warm_up_topplings > 0) == (scenes == 1));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
