#include "scree/sandpile/topple.hpp"

#include <boost/test/unit_test.hpp>
#include <numeric>

#include "scree/geometry/error.hpp"
#include "scree/sandpile/starts.hpp"
#include "tests/support/piles.hpp"

namespace scree::test {
namespace {

using sandpile::Kernel;
using sandpile::Order;
using sandpile::Settings;

Settings random_settings(Random& random, Extent extent) {
  Settings settings;
  settings.order = random.pick<Order>({Order::synchronous, Order::asynchronous});
  settings.kernel =
      random.pick<Kernel>({Kernel::plain, Kernel::autovectorised, Kernel::lanes, Kernel::bits, Kernel::bits});
  if (!random.one_in(5)) settings.tile_width = random.between(divide_up(extent.width, 4), extent.width + 1);
  if (!random.one_in(5))
    settings.tile_height = random.between(divide_up(extent.height, 4), extent.height + 1);
  if (!random.one_in(4)) settings.depth = random.between(1, 40);
  if (random.one_in(3)) settings.iteration_limit = random.between(0, 120);
  settings.lazy = !random.one_in(6);
  return settings;
}

void check_against_reference(runtime::Session& session, const ReferencePile& start,
                             const Settings& settings) {
  const bool synchronous = settings.order == Order::synchronous;
  Cells top_row(start.extent.width);
  const auto result = sandpile::topple(session, start.as_heights(), settings, {}, top_row);
  const Cells heights = cells_of(result.heights.view());
  BOOST_TEST(result.grains == std::accumulate(heights.begin(), heights.end(), std::uint64_t{0}));
  BOOST_TEST(result.stable == ReferencePile(start.extent, heights).stable());
  BOOST_TEST((result.stable || result.iterations == settings.iteration_limit));

  ReferencePile expected = start;
  if (result.plan.overflow_zones || needs_overflow_zone(result.plan.kernel, settings.order)) {
    // The order is free, so a run cut short must only be on the way to the same end.
    ReferencePile finished = ReferencePile(start.extent, heights).stabilise();
    BOOST_TEST((finished.heights == expected.stabilise().heights));
    for (std::size_t i = 0; i < top_row.size(); ++i) top_row[i] += finished.odometer[i];
  } else {
    Index iterations = 0;
    for (bool idle = false; !idle && iterations != settings.iteration_limit; ++iterations) {
      idle = expected.stable();
      synchronous ? expected.sweep_synchronously() : expected.sweep_chessboard();
    }
    BOOST_TEST((heights == expected.heights));
    BOOST_TEST(result.iterations == iterations);
  }
  BOOST_TEST(std::equal(top_row.begin(), top_row.end(), expected.odometer.begin()));
}

void check_random_case(runtime::Session& session, std::uint64_t seed) {
  Random random(seed);
  const ReferencePile start = random_pile(random, random_extent(random));
  BOOST_TEST_CONTEXT("seed " << seed) {
    check_against_reference(session, start, random_settings(random, start.extent));
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(toppling)

BOOST_AUTO_TEST_CASE(matches_the_plain_loop_on_every_instruction_set) {
  runtime::Session session({.workers = 2, .scheduler = {}});
  std::uint64_t seed = 0;
  on_every_target([&] {
    for (int trial = 0; trial < 150; ++trial) check_random_case(session, ++seed);
  });
}

BOOST_AUTO_TEST_CASE(matches_it_under_every_scheduler_and_number_of_workers) {
  std::uint64_t seed = 10000;
  Index workers = 0;
  for (const std::string& scheduler : runtime::scheduler_names()) {
    runtime::Session session({.workers = 1 + ++workers % 4, .scheduler = scheduler});
    BOOST_TEST_CONTEXT(scheduler) {
      for (int trial = 0; trial < 6; ++trial) check_random_case(session, ++seed);
    }
  }
}

// Large enough for whole vectors, a full wavefront, and tiles that stay bit-sliced.
BOOST_AUTO_TEST_CASE(matches_it_on_large_tiles) {
  runtime::Session session;
  Random random(3);
  on_every_target([&] {
    for (int trial = 0; trial < 6; ++trial) {
      const Extent extent{random.between(250, 600), random.between(200, 400)};
      Cells cells(extent.cells());
      for (auto& cell : cells) cell = random.between(2, 4);
      if (random.one_in(2)) cells[random.between(0, extent.cells() - 1)] = 300;
      check_against_reference(session, {extent, cells},
                              {.order = trial % 2 == 0 ? Order::synchronous : Order::asynchronous,
                               .tile_width = random.pick<Index>({128, 200, 1000}),
                               .tile_height = random.pick<Index>({150, 1000}),
                               .iteration_limit = random.between(50, 90)});
    }
  });
}

BOOST_AUTO_TEST_CASE(lone_piles_on_tile_corners_cross_overflow_zones) {
  runtime::Session session;
  const Extent extent{330, 300};
  Cells cells(extent.cells());
  for (const Index at : {127 * 330 + 127, 128 * 330 + 150, 256, 299 * 330 + 329}) cells[at] = 1500;
  const ReferencePile start(extent, cells);
  BOOST_TEST(sandpile::topple(session, start.as_heights()).plan.overflow_zones);
  check_against_reference(session, start, {});
}

BOOST_AUTO_TEST_CASE(lone_piles_topple_beside_last_tiles_thinner_than_the_zone) {
  runtime::Session session;
  for (const Index side : {257, 258, 270}) {
    Cells cells(side * side);
    for (const Index at : {100 * side + 255, 255 * side + 30, side * side - 1}) cells[at] = 900;
    const ReferencePile start({side, side}, cells);
    const Settings settings{.tile_width = 128, .tile_height = 128};
    BOOST_TEST(sandpile::topple(session, start.as_heights(), settings).plan.overflow_zones);
    check_against_reference(session, start, settings);
  }
}

BOOST_AUTO_TEST_CASE(overflow_that_a_cell_cannot_hold_is_not_lost) {
  runtime::Session session;
  const ReferencePile start({24, 24}, Cells(std::size_t{24} * 24, 125));
  const Settings settings{.kernel = Kernel::plain, .tile_width = 8, .tile_height = 8, .depth = 100};
  BOOST_TEST(sandpile::topple(session, start.as_heights(), settings).heights.cell_bytes() > 1);
  check_against_reference(session, start, settings);
}

BOOST_AUTO_TEST_CASE(takes_2_to_the_62_grains_and_no_more) {
  runtime::Session session;
  const Extent extent{5, 4};
  ReferencePile start(sandpile::with_pile(sandpile::filled_start(extent, 0), sandpile::kMostGrains).view());
  for (const Order order : {Order::synchronous, Order::asynchronous}) {
    for (const std::string& kernel : sandpile::kernel_names()) {
      check_against_reference(session, start,
                              {.order = order, .kernel = sandpile::kernel_named(kernel), .tile_width = 2});
    }
  }
  start.heights[0] = 1;
  BOOST_CHECK_THROW(sandpile::topple(session, start.as_heights()), InputError);
  start.heights.assign(extent.cells(), std::uint64_t{1} << 63);
  BOOST_CHECK_THROW(sandpile::topple(session, start.as_heights()), InputError);
}

BOOST_AUTO_TEST_CASE(named_starts_take_any_rectangle) {
  runtime::Session session;
  for (const std::string& name : sandpile::start_names()) {
    for (const Extent extent : {Extent{1, 1}, Extent{2, 1}, Extent{1, 70}, Extent{70, 9}}) {
      check_against_reference(session, ReferencePile(sandpile::named_start(name, extent).view()), {});
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
