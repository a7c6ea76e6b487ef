#include <bit>

#include "codelets/percolation/philox.hpp"
#include "codelets/percolation/tile.hpp"
#include "scree/geometry/grid.hpp"
#include "tests/support/percolation_reference.hpp"
#include "tests/support/random.hpp"
#include "tests/support/targets.hpp"

namespace scree::test {
namespace {

Grid<Word> bits_of(double p, Extent extent, std::uint64_t seed = 0, Index line = 0, Index plane = 0,
                   Index row = 0) {
  Grid<Word> bits(extent);
  draw_bits({.chances = {p, p}, .seed = seed}, plane, line, row, bits.view());
  return bits;
}

// How many standard deviations the number of sites with a 1 in both lies from a share `expected`.
double surprise(View<Word> one, View<Word> other, double expected, Word sites = ~Word{0}, int turn = 0) {
  double both = 0;
  for (Index row = 0; row < one.height(); ++row) {
    for (Index i = 0; i < one.width(); ++i)
      both += std::popcount(one(row, i) & std::rotr(other(row, i), turn) & sites);
  }
  const auto trials = static_cast<double>(one.extent().cells() * std::popcount(sites));
  return std::abs(both - trials * expected) / std::sqrt(trials * expected * (1 - expected));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(biased_bits)

BOOST_AUTO_TEST_CASE(the_generators_give_their_known_answers) {
  const auto zeros = percolation::philox_of({}, 0);
  BOOST_TEST((std::vector<Word>(zeros.begin(), zeros.end()) ==
              std::vector<Word>{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  BOOST_TEST((plain_philox({}, 0) == std::to_array(zeros.v)));
  std::array<Word, 4> state{1, 2, 3, 4};
  for (const Word known : {641U, 1573767U, 3222811527U, 3517856514U})
    BOOST_TEST(xoshiro128_plus_plus(state) == known);
}

BOOST_AUTO_TEST_CASE(a_chance_keeps_every_digit) {
  Random random(21);
  for (int trial = 0; trial < 1000; ++trial) {
    const double p = trial == 0 ? std::nextafter(1.0, 0)
                                : std::ldexp(random.real(0, 1), -random.pick<int>({0, 0, 9, 40, 1040}));
    const percolation::Chance chance(p);
    double head = 0;
    for (int i = 0; i < chance.draws; ++i) head = (head + (chance.digits[i] & 1)) / 2;
    BOOST_TEST_REQUIRE(head + std::ldexp(chance.after_digits, -6) == p);
    BOOST_TEST_REQUIRE(std::ldexp(chance.next_16 + chance.after_tie, -16) == chance.after_digits);
  }
  // Only the 53rd digit tells these two apart, once the first 32 match the draw.
  const auto draws = percolation::philox_of({}, 32);
  const double level = std::ldexp(draws.v[0], -32) + std::ldexp(draws.v[1] >> 11, -53);
  BOOST_TEST(!percolation::falls_below(level, {}, 0));
  BOOST_TEST(percolation::falls_below(level + 0x1p-53, {}, 0));
}

BOOST_AUTO_TEST_CASE(every_instruction_set_follows_the_recipe) {
  Random random(22);
  on_every_target([&] {
    for (const double p : {0.0, 1.0, 0.5, 0.75, 0.203125, 0.2109375, 0.71, 1e-9, random.real(0, 1)}) {
      const BitsKey key{~std::uint64_t{0} - random.between(0, 9), static_cast<Word>(random.between(0, 99)), 0,
                        random.between(0, Index{1} << 40), random.one_in(2)};
      const Grid<Word> bits = bits_of(p, {19, 140}, key.seed, key.line, key.plane, key.row);
      Recipe recipe{p};
      for (Index i = 0; i < bits.extent().cells(); ++i) {
        BOOST_TEST_REQUIRE(
            bits.view().row(0)[i] ==
            recipe.word({key.seed, key.line, static_cast<Word>(i % 19), key.row + i / 19, key.plane}));
      }
    }
    // The first rows alone, which are cheap enough to meet some ties.
    const Grid<Word> bits = bits_of(0.71, {1 << 17, 2});
    Recipe recipe{0.71};
    Index wrong = 0;
    for (Index i = 0; i < bits.extent().cells(); ++i)
      wrong +=
          bits.view().row(0)[i] != recipe.word({0, 0, static_cast<Word>(i % (1 << 17)), i >> 17, 0}) ? 1 : 0;
    BOOST_TEST((wrong == 0 && recipe.ties > 0 && recipe.left_over > 0));
  });
}

BOOST_AUTO_TEST_CASE(the_mean_is_p_at_every_site_of_a_word) {
  for (const double p : {0.71, 0.75, 0.0155, 1e-4, 0.99}) {
    const Grid<Word> bits = bits_of(p, {2048, 512});
    BOOST_TEST(surprise(bits.view(), bits.view(), p) < 4, "p " << p);
    for (int site = 0; site < 32; ++site)
      BOOST_TEST(surprise(bits.view(), bits.view(), p, Word{1} << site) < 4.5);
  }
}

// At 0.0155 every 1 comes from the later stages, which take their sites in order.
BOOST_AUTO_TEST_CASE(sites_lanes_rows_replicas_planes_and_seeds_are_independent) {
  constexpr Extent kExtent{1024, 512};
  for (const double p : {0.71, 0.0155}) {
    const Grid<Word> grid = bits_of(p, kExtent);
    const View<Word> bits = grid.view();
    for (const int apart : {1, 2, 4, 8, 16}) {
      // Disjoint pairs, so that the trials are independent.
      BOOST_TEST(surprise(bits, bits, p * p, ~Word{0} / ((Word{1} << apart) + 1), apart) < 4,
                 apart << " sites apart");
    }
    const Grid<Word> larger = bits_of(p, {2 * kExtent.width, 2 * kExtent.height});
    Word* first = larger.view().row(0);
    const Index pitch = larger.extent().width;
    for (const Index apart : {Index{1}, Index{4}, Index{8}, Index{16}, pitch, 128 * pitch}) {
      const auto every_other = [&](Index offset) {
        return View<Word>(first + offset, {apart, kExtent.cells() / apart}, 2 * apart);
      };
      BOOST_TEST(surprise(every_other(0), every_other(apart), p * p) < 4, apart << " words apart");
    }
    BOOST_TEST(surprise(bits, bits_of(p, kExtent, 0, 1).view(), p * p) < 4);
    BOOST_TEST(surprise(bits, bits_of(p, kExtent, 0, 0, 1).view(), p * p) < 4);
    for (const std::uint64_t seed : {std::uint64_t{1}, std::uint64_t{1} << 32})
      BOOST_TEST(surprise(bits, bits_of(p, kExtent, seed).view(), p * p) < 4);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
