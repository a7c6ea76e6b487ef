#include <numeric>
#include "scree/percolation.hpp"
#include "tests/support/percolation_reference.hpp"
#include "tests/support/random.hpp"
#include "tests/support/targets.hpp"

namespace scree::test {
namespace {

using boost::test_tools::tolerance;
using percolation::Kind;
using percolation::Lattice;
using percolation::Model;
using percolation::Start;

// Returns whether anything survived.
bool check_against_the_loop(runtime::Session& session, Random& random) {
  Model model{random.pick<Kind>({Kind::site, Kind::bond, Kind::domany_kinzel}),
              random.pick<double>({1, 0.875, random.real(0.7, 0.95), random.real(0.7, 0.8)}),
              {},
              static_cast<std::uint64_t>(random.between(0, 999))};
  if (model.kind == Kind::domany_kinzel) model.p2 = random.pick<double>({1, random.real(0.5, 1)});
  const auto [width, replicas] = random.pick<Extent>(
      {{random.between(1, 16), random.between(1, 70)},
       {32 * random.between(1, 12) + random.pick<Index>({-1, 0, 0, 1}), random.between(1, 5)},
       {random.between(17, 700), random.between(1, 3)},
       {random.between(700, 800), random.between(30, 50)}});
  const Index height = random.between(1, width * replicas > 3000 ? 20 : 300);
  const Start start = random.pick<Start>({Start::full, Start::single});
  percolation::Settings settings;
  if (!random.one_in(4))
    settings = {random.between(1, width), random.between(replicas / 3 + 1, replicas), random.between(1, 150)};

  Lattice lattice(width, replicas, start);
  for (const Index row : {random.between(0, height), height})
    percolation::advance_to(session, lattice, model, row, settings);
  Index wet = 0;
  Index wrong = 0;
  for (Index replica = 0; replica < replicas; ++replica) {
    const std::vector<bool> expected = site_by_site(model, width, replica, start, height);
    for (Index site = 0; site < width; ++site) wrong += lattice.wet(replica, site) != expected[site] ? 1 : 0;
    wet += std::count(expected.begin(), expected.end(), true);
  }
  BOOST_TEST_REQUIRE(wrong == 0, percolation::name_of(model.kind)
                                     << ", " << replicas << " of " << width << "x" << height << ", tiles "
                                     << settings.tile_width.value_or(0) << ", depth "
                                     << settings.depth.value_or(0));
  BOOST_TEST_REQUIRE(percolation::observe(lattice).density.value * static_cast<double>(width * replicas) ==
                         static_cast<double>(wet),
                     tolerance(1e-12));
  return wet > 0;
}

percolation::Observation last_row(runtime::Session& session, const Model& model, Index width, Index replicas,
                                  Start start, Index height) {
  Lattice lattice(width, replicas, start);
  percolation::advance_to(session, lattice, model, height);
  return percolation::observe(lattice);
}

double sigmas_from(const percolation::Estimate& estimate, double truth) {
  return std::abs(estimate.value - truth) / estimate.error.value();
}

}  // namespace

BOOST_AUTO_TEST_SUITE(percolation_rows)

BOOST_AUTO_TEST_CASE(every_tiling_and_instruction_set_matches_a_loop_over_sites) {
  runtime::Session session;
  Random random(31);
  on_every_target([&] {
    int alive = 0;
    for (int trial = 0; trial < 100; ++trial) alive += check_against_the_loop(session, random) ? 1 : 0;
    BOOST_TEST(alive > 50);
  });
}

BOOST_AUTO_TEST_CASE(so_does_every_scheduler_and_number_of_workers) {
  Random random(32);
  for (const char* scheduler : {"eager", "dmda", "random", "ws"}) {
    runtime::Session session({.workers = random.between(1, 3), .scheduler = scheduler});
    for (int trial = 0; trial < 10; ++trial) check_against_the_loop(session, random);
  }
}

BOOST_AUTO_TEST_CASE(the_kernels_count_each_row_as_it_is_observed) {
  runtime::Session session;
  Random random(33);
  on_every_target([&] {
    for (int trial = 0; trial < 30; ++trial) {
      percolation::Problem problem{
          .model = {random.pick<Kind>({Kind::site, Kind::bond}), random.real(0.5, 0.9)},
          .width = random.pick<Index>({5, 32, 100, 1000}),
          .replicas = random.between(1, 9),
          .start = random.pick<Start>({Start::full, Start::single}),
          .rows = std::vector<Index>(random.between(1, 70))};
      std::iota(problem.rows.begin(), problem.rows.end(), 0);
      if (random.one_in(3)) problem.torus_lines = random.between(1, 40);
      const auto observed = percolation::run(session, problem).lattices[0].history.observations;

      problem.rows = {problem.rows.back()};
      problem.counts_every_row = true;
      const percolation::Settings tiles{random.between(1, 1000), random.between(3, 20),
                                        random.between(1, 40)};
      const auto counted = percolation::run(session, problem, {.settings = tiles}).lattices[0].densities;
      BOOST_TEST_REQUIRE(counted.size() == observed.size());
      for (const auto& seen : observed) BOOST_TEST_REQUIRE(counted[seen.row] == seen.density.value);
    }
  });
}

BOOST_AUTO_TEST_CASE(compact_clusters_survive_as_the_exact_solution_says) {
  runtime::Session session;
  for (const double p : {0.6, 0.75}) {
    const auto last = last_row(session, {Kind::domany_kinzel, p, 1.0}, 128, 100000, Start::single, 400);
    const double exact = (2 * p - 1) / (p * p);
    BOOST_TEST(sigmas_from(last.survival, exact) < 4);
    BOOST_TEST(last.survival.error.value() == std::sqrt(exact * (1 - exact) / 100000), tolerance(0.02));
  }
}

BOOST_AUTO_TEST_CASE(the_first_rows_have_their_exact_statistics) {
  runtime::Session session;
  BOOST_TEST(sigmas_from(last_row(session, {Kind::bond, 0.3}, 7, 100000, Start::full, 1).density,
                         1 - 0.7 * 0.7) < 4);
  // Two rows below one site, the outer two are wet with p^2 each, at a distance of 1, and the middle one with
  // p (2p - p^2).
  const double outer = 2 * 0.6 * 0.6;
  const auto second = last_row(session, {Kind::site, 0.6}, 9, 100000, Start::single, 2);
  BOOST_TEST(sigmas_from(second.spread.value(), std::sqrt(outer / (outer + 0.6 * 0.84))) < 4);
  // A full cone: 101 sites, evenly spaced.
  BOOST_TEST(last_row(session, {Kind::site, 1}, 500, 1, Start::single, 100).spread.value().value ==
                 std::sqrt((101 * 101 - 1) / 12.0),
             tolerance(1e-12));
}

BOOST_AUTO_TEST_CASE(standard_errors_match_the_scatter_between_seeds) {
  runtime::Session session;
  std::array<double, 2> squares{};
  for (std::uint64_t seed = 0; seed < 200; seed += 2) {
    const auto one = last_row(session, {Kind::site, 0.72, {}, seed}, 64, 400, Start::single, 40);
    const auto other = last_row(session, {Kind::site, 0.72, {}, seed + 1}, 64, 400, Start::single, 40);
    squares[0] += std::pow(sigmas_from(one.density, other.density.value), 2) / 200;
    squares[1] += std::pow(sigmas_from(one.spread.value(), other.spread.value().value), 2) / 200;
  }
  for (const double mean : squares) BOOST_TEST(mean == 1, tolerance(0.5));
}

BOOST_AUTO_TEST_CASE(a_dead_lattice_stops) {
  runtime::Session session;
  for (const percolation::Settings& settings : {percolation::Settings{}, {.tile_width = 256}}) {
    Lattice lattice(1000, 3, Start::full);
    BOOST_TEST(percolation::advance_to(session, lattice, {Kind::site, 0.5}, Index{1} << 48, settings) < 1e6);
    BOOST_TEST(percolation::observe(lattice).survival.value == 0);
  }
}

BOOST_AUTO_TEST_CASE(a_short_search_finds_the_published_values_within_its_errors) {
  runtime::Session session;
  for (const auto& [kind, p_c] : {std::pair{Kind::site, 0.70548522}, {Kind::bond, 0.644700185}}) {
    const auto found = percolation::find_critical(session, {.kind = kind}, {.effort = 0.04});
    BOOST_TEST(sigmas_from(found.p_c, p_c) < 3);
    BOOST_TEST(sigmas_from(found.delta, 0.159464) < 3);
    BOOST_TEST(sigmas_from(found.theta, 0.313686) < 3);
    BOOST_TEST((found.p_c.error < 4e-4 && found.delta.error < 0.02 && found.theta.error < 0.04));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
