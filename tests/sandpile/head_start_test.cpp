#include <boost/test/unit_test.hpp>
#include <cmath>

#include "scree/sandpile/group.hpp"
#include "scree/sandpile/head_start/density.hpp"
#include "scree/sandpile/head_start/finish.hpp"
#include "scree/sandpile/head_start/poisson.hpp"
#include "scree/sandpile/head_start/proof.hpp"
#include "scree/sandpile/head_start/uniform_class.hpp"
#include "scree/sandpile/starts.hpp"
#include "tests/support/piles.hpp"
#include "tests/support/symmetries.hpp"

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

BOOST_AUTO_TEST_CASE(piles_on_a_larger_grid_are_stabilised_in_a_window) {
  Random random(7);
  const std::vector<Pattern> patterns{
      [](Index row, Index column) { return row == 300 && column == 333 ? 40000 : 0; },
      [](Index row, Index column) { return row == 3 && column == 690 ? 40000 : 1; },
      [](Index row, Index column) { return row / 9 == 30 && column / 5 == 70 ? 1000 : 2; },
      [&](Index row, Index column) { return row == 280 && column == 20 ? 40000 : random.between(0, 3); },
      // The first window is too small for these: the sand round the pile is denser than the mean.
      [](Index row, Index column) {
        return row == 300 && column == 350 ? 35000 : std::abs(row - 300) < 90 ? 2 : 0;
      },
      [](Index row, Index column) { return row == 30 && column == 350 ? 35000
                                           : row < 190                ? 2
                                                                      : 0; },
      [](Index row, Index column) { return row == 300 && column == 350 ? 35000
                                           : row % 300 < 99            ? 3
                                                                       : 0; }};
  for (const Pattern& pattern : patterns) {
    const ReferencePile start = painted({700, 600}, pattern);
    check_against_toppling(*this, start);
    const auto result = sandpile::stabilise(*this, start.as_heights(), {.head_start = HeadStart::always});
    const auto plain = sandpile::stabilise(*this, start.as_heights(), {.head_start = HeadStart::never});
    BOOST_TEST((cells_of(result.heights.view()) == cells_of(plain.heights.view())));
    BOOST_TEST(result.grains == plain.grains);
  }
  const auto sweeps_on = [this](Index side) {
    return sandpile::stabilise(*this, sandpile::with_pile(sandpile::filled_start({side, side}, 0), 1 << 18))
        .iterations;
  };
  BOOST_TEST(sweeps_on(3000) == sandpile::pile_on_plane(*this, 1 << 18).iterations);
}

BOOST_AUTO_TEST_CASE(a_sum_of_recurrent_piles_is_guessed_from_its_class) {
  Random random(8);
  const ReferencePile noise = painted({400, 300}, [&](Index, Index) { return random.between(0, 3); });
  const auto recurrent = sandpile::recurrent_equivalent(*this, noise.as_heights()).heights;
  const auto inverse = sandpile::inverse(*this, noise.as_heights()).heights;
  const auto identity = sandpile::identity(*this, noise.extent).heights;
  const auto fours = sandpile::stabilise(*this, sandpile::filled_start(noise.extent, 4)).heights;
  const auto class_of_sum = [this](const sandpile::Heights& first, const sandpile::Heights& second) {
    const sandpile::Heights sum = sandpile::heaped(*this, first.view(), second.view());
    check_against_toppling(*this, ReferencePile(sum.view()));
    return sandpile::find_uniform_class(*this, sum.view(), sandpile::take_census(sum.view()), {});
  };
  BOOST_TEST((class_of_sum(recurrent, inverse) == 0U));
  BOOST_TEST((class_of_sum(identity, fours) == 4U));
  BOOST_TEST((class_of_sum(fours, fours) == 8U));
  BOOST_TEST(!class_of_sum(recurrent, recurrent));
}

BOOST_AUTO_TEST_CASE(only_a_result_of_even_noise_counts_as_typical) {
  Random random(9);
  const auto ends_typical = [&](Index most_on_left, Index most_on_right) {
    const ReferencePile noise = painted({300, 200}, [&](Index, Index column) {
      return random.between(0, column < 150 ? most_on_left : most_on_right);
    });
    const auto result = sandpile::stabilise(*this, noise.as_heights()).heights;
    return sandpile::is_typical(*this, {{noise.extent}, result.view()}, {});
  };
  BOOST_TEST(ends_typical(8, 8));
  BOOST_TEST(!ends_typical(3, 3));
  BOOST_TEST(!ends_typical(5, 1));
  const auto identity = sandpile::identity(*this, {300, 200}).heights;
  BOOST_TEST(!sandpile::is_typical(*this, {{identity.extent()}, identity.view()}, {}));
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
      const auto result =
          sandpile::finish_from_guess(*this, {{extent}, {}, start.view()}, as_odometer(extent, guess), 0, {});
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
  BOOST_TEST(sandpile::proves_least(*this, {extent}, exact.heights.view(), exact.odometer.view()));
  for (const auto& [row, column] : {std::pair<Index, Index>{0, 0}, {255, 255}, {300, 511}, {519, 598}}) {
    const sandpile::Heights faulty = sandpile::converted(exact.heights.view(), 1);
    clear_cells(faulty.view().window({column, row, column + 2, row + 1}));
    BOOST_TEST(!sandpile::proves_least(*this, {extent}, faulty.view(), exact.odometer.view()));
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

BOOST_AUTO_TEST_CASE(the_poisson_solver_finds_a_known_solution_at_any_size_and_in_any_fold) {
  Random random(6);
  const std::vector<std::pair<Extent, std::string>> cases{
      {{1, 1}, ""},        {{1, 90}, "d"},      {{2, 2}, ""},        {{300, 3}, "a"},   {{511, 511}, ""},
      {{512, 512}, "t"},   {{513, 770}, "ad"},  {{1000, 197}, "d"},  {{9, 400}, "ad"},  {{1111, 77}, "a"},
      {{510, 510}, "adt"}, {{511, 511}, "adt"}, {{513, 513}, "adt"}, {{18, 18}, "adt"}, {{363, 363}, "t"}};
  for (const auto& [extent, symmetry] : cases) {
    const auto has = [letters = symmetry](char map) { return letters.find(map) != std::string::npos; };
    const sandpile::Fold fold{extent, has('a'), has('d'), has('t')};
    Cells known = painted(extent, [&](Index, Index) { return 5000 + random.between(0, 9); }).heights;
    make_symmetric(known, extent, symmetry);
    ReferencePile toppled(extent, Cells(extent.cells()));
    for (Index i = 0; i < extent.cells(); ++i) toppled.topple(i, known[i]);

    const engine::DistributedGridOf<double> solved(fold.kept());
    const View sand(toppled.heights.data(), fold.kept(), extent.width);
    sandpile::solve_poisson(*this, fold, {.sand = sand, .sign = -1}, solved, 1e-6);
    double worst = 0;
    for (Index row = 0; row < sand.height(); ++row) {
      for (Index column = fold.diagonal ? row : 0; column < sand.width(); ++column) {
        const double error =
            solved.view()(row, column) - static_cast<double>(known[row * extent.width + column]);
        worst = std::abs(error) <= worst ? worst : std::abs(error);
      }
    }
    BOOST_TEST(worst < 1e-3, extent.width << "x" << extent.height << " is off by " << worst);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
