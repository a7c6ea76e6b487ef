#include <boost/test/unit_test.hpp>
#include <cmath>

#include "scree/sandpile/head_start/finish.hpp"
#include "scree/sandpile/head_start/poisson.hpp"
#include "scree/sandpile/head_start/proof.hpp"
#include "scree/sandpile/head_start/symmetry.hpp"
#include "scree/sandpile/starts.hpp"
#include "tests/support/piles.hpp"

namespace scree::test {
namespace {

using sandpile::HeadStart;
using sandpile::Odometer;
using Pattern = std::function<std::uint64_t(Index row, Index column)>;

ReferencePile painted(Extent extent, const Pattern& pattern) {
  Cells cells(extent.cells());
  for (Index i = 0; i < extent.cells(); ++i) cells[i] = pattern(i / extent.width, i % extent.width);
  return {extent, cells};
}

Odometer as_odometer(Extent extent, const Cells& counts) {
  Odometer odometer(extent);
  std::copy(counts.begin(), counts.end(), odometer.view().row(0));
  return odometer;
}

void check_exact(const sandpile::Stabilised& result, const Cells& heights, const Cells& odometer) {
  BOOST_TEST(result.guessed);
  BOOST_TEST((cells_of(result.heights.view()) == heights));
  BOOST_TEST((cells_of(result.odometer.view()) == odometer));
}

// For starts too large for the reference loop, which the tests of plain toppling are held to.
void check_against_toppling(runtime::Session& session, const ReferencePile& start) {
  const auto plain = sandpile::stabilise(session, start.as_heights(),
                                         {.head_start = HeadStart::never, .keep_odometer = true});
  BOOST_TEST(!plain.guessed);
  check_exact(sandpile::stabilise(session, start.as_heights(),
                                  {.head_start = HeadStart::always, .keep_odometer = true}),
              cells_of(plain.heights.view()), cells_of(plain.odometer.view()));
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(head_start, runtime::Session)

BOOST_AUTO_TEST_CASE(gives_the_plain_loops_result_and_odometer) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    ReferencePile pile = random_pile(random, random_extent(random));
    sandpile::Options options{.head_start = HeadStart::always, .keep_odometer = true};
    options.settings.kernel = sandpile::kernel_named(random.pick(sandpile::kernel_names()));
    if (random.one_in(3)) options.settings.tile_height = divide_up(pile.extent.height, 3);
    const auto result = sandpile::stabilise(*this, pile.as_heights(), options);
    pile.stabilise();
    BOOST_TEST_CONTEXT("seed " << seed) { check_exact(result, pile.heights, pile.odometer); }
  }
}

BOOST_AUTO_TEST_CASE(takes_any_kind_of_start_through_several_levels) {
  Random random(4);
  const std::vector<Pattern> patterns{
      [](Index, Index) { return 5; },
      [&](Index, Index) { return random.between(0, 8); },
      [](Index, Index column) { return column % 7 < 3 ? 9 : 1; },
      [](Index row, Index) { return row / 50 % 2 * 7; },
      [](Index row, Index column) { return row % 97 == 40 && column % 131 == 9 ? 60000 : 0; },
      [](Index row, Index column) { return row == 0 && column == 0 ? Index{1} << 31 : 3; }};
  for (const Pattern& pattern : patterns) {
    check_against_toppling(*this, painted({random.between(280, 420), random.between(280, 420)}, pattern));
  }
}

BOOST_AUTO_TEST_CASE(folds_a_start_only_where_it_is_symmetric) {
  for (const Extent extent :
       {Extent{801, 771}, Extent{800, 770}, Extent{770, 801}, Extent{2311, 90}, Extent{70, 901}}) {
    ReferencePile start = painted(extent, [&](Index row, Index column) {
      return 3 +
             (std::min(row, extent.height - 1 - row) * std::min(column, extent.width - 1 - column)) % 5 / 2;
    });
    const Extent kept = sandpile::part_to_keep(start.as_heights().view(), {});
    BOOST_TEST(kept.cells() < extent.cells());
    check_against_toppling(*this, start);
    ++start.heights[5];
    BOOST_TEST((sandpile::part_to_keep(start.as_heights().view(), {}) == extent));
  }
}

BOOST_AUTO_TEST_CASE(a_bad_guess_costs_only_time) {
  Random random(5);
  using Spoiler = std::function<std::uint64_t(std::uint64_t)>;
  const std::vector<Spoiler> spoilers{
      [](auto exact) { return exact; },
      [](auto exact) { return exact + 1; },
      [](auto exact) { return 50 * exact + 1000; },
      [](auto) { return std::uint64_t{1} << 55; },
      [](auto) { return 0; },
      [](auto exact) { return exact / 10; },
      [&](auto exact) { return exact + random.between(0, 3); },
      [&](auto) { return random.between(0, 1000000); },
      [&](auto exact) { return random.one_in(200) ? exact + 1000000 : exact; }};
  Index corrections = 0;
  for (int trial = 0; trial < 8; ++trial) {
    const Extent extent{random.between(1, 40), random.between(1, 40)};
    const Index most = random.between(2, 9);
    ReferencePile pile =
        painted(extent, [&](Index, Index) { return random.one_in(300) ? 900 : random.between(0, most); });
    const sandpile::Heights start = pile.as_heights();
    pile.stabilise();
    for (const Spoiler& spoil : spoilers) {
      Cells guess = pile.odometer;
      std::transform(guess.begin(), guess.end(), guess.begin(), spoil);
      const auto result = sandpile::finish_from_guess(*this, start.view(), as_odometer(extent, guess), 0, {});
      check_exact(result, pile.heights, pile.odometer);
      corrections += result.corrections;
    }
  }
  BOOST_TEST(corrections > 10);
}

// Two empty neighbours that have both toppled are the smallest thing that can't burn.
BOOST_AUTO_TEST_CASE(the_proof_finds_one_fault_anywhere) {
  const Extent extent{600, 520};
  const auto exact = sandpile::stabilise(*this, sandpile::filled_start(extent, 4), {.keep_odometer = true});
  BOOST_TEST(sandpile::proves_least(*this, exact.heights.view(), exact.odometer.view()));
  for (const auto& [row, column] : {std::pair<Index, Index>{0, 0}, {255, 255}, {300, 511}, {519, 598}}) {
    const sandpile::Heights faulty = sandpile::converted(exact.heights.view(), 1);
    clear_cells(faulty.view().window({column, row, column + 2, row + 1}));
    BOOST_TEST(!sandpile::proves_least(*this, faulty.view(), exact.odometer.view()));
  }
}

BOOST_AUTO_TEST_CASE(an_odometer_that_does_not_add_up_is_refused) {
  ReferencePile pile({9, 7}, Cells(63, 6));
  const sandpile::Heights start = pile.as_heights();
  const sandpile::Heights result = pile.stabilise().as_heights();
  Cells top_row(pile.odometer.begin(), pile.odometer.begin() + 9);
  BOOST_TEST(
      (cells_of(sandpile::march_odometer(start.view(), result.view(), top_row).view()) == pile.odometer));
  ++top_row[3];
  BOOST_CHECK_THROW(sandpile::march_odometer(start.view(), result.view(), top_row), std::logic_error);
}

BOOST_AUTO_TEST_CASE(the_poisson_solver_finds_a_known_solution_at_any_size) {
  Random random(6);
  for (const Extent extent : {Extent{1, 1}, Extent{1, 90}, Extent{2, 2}, Extent{300, 3}, Extent{511, 511},
                              Extent{512, 512}, Extent{513, 770}, Extent{1000, 197}}) {
    const sandpile::Field known(extent);
    const View<double> u = known.view();
    for (Index i = 0; i < extent.cells(); ++i)
      u(i / extent.width, i % extent.width) = 5000.0 + random.between(0, 9);
    const Grid<double> load(extent);
    for (Index i = 0; i < extent.cells(); ++i) {
      const double* at = &u(i / extent.width, i % extent.width);
      load.view().row(0)[i] = 4 * at[0] - at[-1] - at[1] - at[-u.pitch()] - at[u.pitch()];
    }
    const sandpile::Field solved = sandpile::solve_poisson(*this, load.view(), 1e-6);
    double worst = 0;
    for (Index i = 0; i < extent.cells(); ++i) {
      const auto [row, column] = std::div(i, extent.width);
      worst = std::max(worst, std::abs(solved.view()(row, column) - u(row, column)));
    }
    BOOST_TEST(worst < 1e-3, extent.width << "x" << extent.height << " is off by " << worst);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
