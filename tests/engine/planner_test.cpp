#include "scree/engine/planner.hpp"

#include <boost/test/unit_test.hpp>

#include "tests/support/random.hpp"

namespace scree::test {
namespace {

constexpr Index kMebibyte = Index{1} << 20;
constexpr engine::KernelProfile kDenseKernel{
    .rate = 2e9, .row_cost = 32, .load_cost = 10, .edge_cost = 8, .smallest = {64, 64}, .usual_depth = 64};

Index tiles_in(Extent grid, const engine::Choice& choice) { return Tiling(grid, choice.tile).size(); }

}  // namespace

BOOST_AUTO_TEST_SUITE(planner)

BOOST_AUTO_TEST_CASE(a_large_grid_is_shared_evenly_among_any_workers) {
  const Extent grid{16384, 16384};
  for (const Index workers : {1, 2, 3, 7, 32, 100}) {
    const Index tiles = tiles_in(grid, engine::choose_tiles(kDenseKernel, {grid}, {workers, kMebibyte}));
    BOOST_TEST(20 * tiles >= 19 * round_up(tiles, workers), workers << " workers have " << tiles << " tiles");
  }
}

BOOST_AUTO_TEST_CASE(a_short_job_stays_whole_and_on_the_caller) {
  const Extent grid{256, 256};
  const engine::Choice choice =
      engine::choose_tiles(kDenseKernel, {.grid = grid, .steps = 1}, {32, kMebibyte});
  BOOST_TEST((choice.tile == grid && choice.caller_steps >= 1));
  BOOST_TEST(
      engine::choose_tiles(kDenseKernel, {.grid = {4096, 4096}, .steps = 1}, {32, kMebibyte}).caller_steps ==
      0);
}

BOOST_AUTO_TEST_CASE(the_window_is_made_to_fit_the_cache) {
  engine::KernelProfile kernel = kDenseKernel;
  kernel.window_bytes_per_cell = 16;
  kernel.window_rows = 14;
  kernel.window_rows_per_step = 1;
  for (const Index cache : {kMebibyte, 4 * kMebibyte}) {
    const engine::Choice choice = engine::choose_tiles(kernel, {{20000, 20000}}, {1, cache});
    const Index window = (choice.tile.width + 2 * choice.pass) * (14 + choice.pass) * 16;
    BOOST_TEST((cache / 2 < window && window < cache), window);
  }
}

BOOST_AUTO_TEST_CASE(every_rank_gets_whole_tiles) {
  const Extent grid{6000, 4000};
  const Extent counts =
      Tiling(grid, engine::choose_tiles(kDenseKernel, {grid, {3, 2}}, {6 * Index{5}, kMebibyte}).tile)
          .counts();
  BOOST_TEST((counts.width % 3 == 0 && counts.height % 2 == 0));
}

BOOST_AUTO_TEST_CASE(given_sides_are_kept_and_a_halo_always_fits_its_tile) {
  Random random(1);
  for (int trial = 0; trial < 500; ++trial) {
    engine::KernelProfile kernel = kDenseKernel;
    kernel.reach = random.between(0, 5);
    const auto perhaps = [&](Index least, Index most) {
      return random.one_in(2) ? std::optional(random.between(least, most)) : std::nullopt;
    };
    const Periodic periodic{random.one_in(2), random.one_in(2)};
    const engine::PlanRequest request{{random.between(5, 900), random.between(5, 900)},
                                      {1, 1},
                                      boundaries_of(periodic),
                                      random.between(1, 500),
                                      perhaps(5, 99),
                                      perhaps(5, 99),
                                      perhaps(1, 200)};
    const engine::Choice choice = engine::choose_tiles(kernel, request, {random.between(1, 9), kMebibyte});
    BOOST_TEST_INFO_SCOPE("trial " << trial);
    if (request.tile_width)
      BOOST_TEST(choice.tile.width == std::min(*request.tile_width, request.grid.width));
    BOOST_TEST((1 <= choice.pass && choice.pass <= choice.depth &&
                choice.depth <= std::min(request.steps, request.depth.value_or(INT64_MAX))));
    BOOST_TEST(kernel.halo(choice.depth).left <= Tiling(request.grid, choice.tile, periodic).deepest_halo());
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
