#include <cmath>
#include <map>

#include "scree/geometry/grid.hpp"
#include "tests/avalanche/plain.hpp"
#include "tests/support/random.hpp"
#include "tests/support/targets.hpp"

namespace scree::test {
namespace {

// Every other drop is replayed as well, which must leave the pile as it was.
void check_drops(Extent cells, std::vector<avalanche::Block> pile,
                 const std::vector<avalanche::Site>& sites) {
  const Buffer memory(avalanche::Workspace::bytes({cells}));
  avalanche::Workspace workspace({cells}, memory.data());
  PlainAvalanches plain = unpacked(cells, pile);
  bool replays = true;
  for (const avalanche::Site site : sites) {
    BOOST_TEST_REQUIRE((avalanche::drop_grain(pile.data(), site, workspace) == plain.drop(site)),
                       cells.width << "x" << cells.height << " at " << site.row << "," << site.column);
    if (replays) {
      std::vector<std::uint16_t> odometer(cells.cells());
      avalanche::replay_drop(pile.data(), site, workspace, {odometer.data(), cells});
      BOOST_TEST_REQUIRE((odometer == plain.odometer));
    }
    replays = !replays;
  }
  BOOST_TEST((unpacked(cells, pile).heights == plain.heights));
  std::array<Index, 4> counts{};
  for (const int height : plain.heights) ++counts[height];
  BOOST_TEST((avalanche::count_heights(pile.data(), workspace) == counts));
}

// In standard deviations, for outcomes that should be equally likely.
template <class Outcome>
double unevenness(const std::map<Outcome, Index>& counts, Index draws) {
  const auto outcomes = static_cast<double>(counts.size());
  const double expected = static_cast<double>(draws) / outcomes;
  double chi_squared = 0;
  for (const auto& [outcome, count] : counts)
    chi_squared += std::pow(static_cast<double>(count) - expected, 2) / expected;
  return std::abs(chi_squared - (outcomes - 1)) / std::sqrt(2 * (outcomes - 1));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(avalanche_kernel)

BOOST_AUTO_TEST_CASE(it_measures_what_synchronous_steps_do) {
  Random random(1);
  on_every_target([&] {
    for (const Extent cells :
         {Extent{1, 1}, {1, 70}, {70, 1}, {3, 3}, {32, 32}, {33, 31}, {31, 65}, {64, 34}, {70, 67}}) {
      std::vector<avalanche::Site> sites(100);
      for (auto& site : sites)
        site = {random.between(0, cells.height - 1), random.between(0, cells.width - 1)};
      check_drops(cells, drawn_pile({static_cast<std::uint64_t>(random.between(0, 1000))}, cells), sites);
    }
  });
}

// On threes a front moves a cell every step, which is as fast as any can.
BOOST_AUTO_TEST_CASE(no_front_outruns_the_waking_of_blocks) {
  const avalanche::Layout layout{{66, 65}};
  std::vector<avalanche::Block> threes(layout.blocks());
  PlainAvalanches{layout.cells, {}}.for_each_site(
      [&](avalanche::Site site, Index /*i*/) { threes[layout.block_of(site)].set_height(site, 3); });
  for (Index offset = 0; offset <= avalanche::kStepsARound; ++offset) {
    for (const avalanche::Site site :
         {avalanche::Site{31 - offset, 31}, {32, 32 + offset}, {32 + offset, 31 - offset}})
      check_drops(layout.cells, threes, {site});
  }
}

BOOST_AUTO_TEST_CASE(starts_are_uniform_over_the_recurrent_piles) {
  constexpr Extent kCells{3, 2};
  std::map<std::vector<int>, Index> counts;
  for (int code = 0; code < 1 << 2 * kCells.cells(); ++code) {
    PlainAvalanches plain{kCells, {}};
    for (Index i = 0; i < kCells.cells(); ++i) plain.heights.push_back(code >> 2 * i & 3);
    if (plain.is_recurrent()) counts[plain.heights] = 0;
  }
  constexpr std::size_t kDeterminant = 2415;  // of the grid's Laplacian
  BOOST_TEST(counts.size() == kDeterminant);

  constexpr Index kDraws = 30 * kDeterminant;
  for (std::uint32_t chain = 0; chain < kDraws; ++chain)
    ++counts[unpacked(kCells, drawn_pile({5, chain}, kCells)).heights];
  BOOST_TEST(counts.size() == kDeterminant);
  BOOST_TEST(std::none_of(counts.begin(), counts.end(), [](const auto& entry) { return entry.second == 0; }));
  BOOST_TEST(unevenness(counts, kDraws) < 4);
}

BOOST_AUTO_TEST_CASE(larger_starts_are_recurrent) {
  for (const Extent cells : {Extent{1, 50}, {45, 70}})
    BOOST_TEST(unpacked(cells, drawn_pile({2}, cells)).is_recurrent());
}

BOOST_AUTO_TEST_CASE(grains_fall_evenly) {
  constexpr Index kGrains = 20000;
  std::map<std::pair<Index, Index>, Index> counts;
  for (Index grain = 0; grain < kGrains; ++grain) {
    const avalanche::Site site = avalanche::draw_site({3, 1}, grain, {13, 7});
    ++counts[{site.row, site.column}];
  }
  BOOST_TEST((counts.size() == 91 && counts.rbegin()->first == std::pair<Index, Index>(6, 12)));
  BOOST_TEST(unevenness(counts, kGrains) < 4);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
