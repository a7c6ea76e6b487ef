#include <boost/test/unit_test.hpp>

#include "scree/geometry/error.hpp"
#include "scree/sandpile/picture.hpp"
#include "scree/sandpile/stabilise.hpp"
#include "scree/sandpile/starts.hpp"
#include "scree/sandpile/variants.hpp"
#include "scree/sandpile/verify.hpp"
#include "tests/sandpile/masked_pile.hpp"

namespace scree::test {
namespace {

sandpile::Settings any_way_to_topple(Random& random, Extent extent) {
  sandpile::Settings settings;
  settings.order =
      random.pick<sandpile::Order>({sandpile::Order::synchronous, sandpile::Order::asynchronous});
  if (random.one_in(2)) settings.kernel = sandpile::kernel_named(random.pick(sandpile::kernel_names()));
  if (random.one_in(2)) settings.tile_width = divide_up(extent.width, random.between(1, 3));
  if (random.one_in(2)) settings.tile_height = divide_up(extent.height, random.between(1, 3));
  if (random.one_in(4)) settings.variant = random.pick(sandpile::variant_names(settings.order));
  settings.threads = 1;
  settings.lazy = !random.one_in(5);
  return settings;
}

void check_on_shape(runtime::Session& session, const Shape& shape, const ReferencePile& start,
                    sandpile::Options options) {
  options.domain = shape.domain();
  options.keep_start = options.keep_odometer = true;
  const auto result = sandpile::stabilise(session, start.as_heights(), options);
  MaskedPile expected(shape, start.heights);
  if (const auto limit = options.settings.iteration_limit) {
    for (Index sweep = 0; sweep < *limit; ++sweep) expected.sweep_synchronously();
  } else {
    expected.stabilise();
  }
  BOOST_TEST(result.guessed == (options.head_start == sandpile::HeadStart::always));
  BOOST_TEST((cells_of(result.heights.view()) == expected.heights()));
  BOOST_TEST((cells_of(result.odometer.view()) == expected.odometer()));
  BOOST_CHECK_NO_THROW(sandpile::verify(result.start.view(), result.heights.view(), result.odometer.view(),
                                        result.stable, {}, options.domain));
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(domains, runtime::Session)

BOOST_AUTO_TEST_CASE(every_kernel_topples_as_the_plain_loop) {
  std::uint64_t seed = 0;
  on_every_target([&] {
    for (const std::uint64_t end = seed + 60; seed < end; ++seed) {
      Random random(seed);
      const Shape shape = random_shape(random, random_extent(random));
      sandpile::Settings settings = any_way_to_topple(random, shape.extent);
      if (settings.order == sandpile::Order::synchronous && random.one_in(2))
        settings.iteration_limit = random.between(0, 40);
      BOOST_TEST_CONTEXT("seed " << seed) {
        check_on_shape(*this, shape, random_pile(random, shape.extent),
                       {settings, sandpile::HeadStart::never});
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(the_head_start_gives_the_same_result_and_odometer) {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    Random random(seed);
    const Shape shape = random_shape(random, random_extent(random));
    BOOST_TEST_CONTEXT("seed " << seed) {
      check_on_shape(*this, shape, random_pile(random, shape.extent),
                     {.head_start = sandpile::HeadStart::always});
    }
  }
}

BOOST_AUTO_TEST_CASE(a_disc_is_folded_and_stays_exact) {
  for (const Extent cells : {Extent{771, 771}, Extent{770, 768}}) {
    const sandpile::Options options{
        .keep_start = true, .keep_odometer = true, .domain = sandpile::Domain::disc(cells)};
    const auto result = sandpile::stabilise(*this, sandpile::filled_start(cells, 4), options);
    BOOST_TEST(result.guessed);
    BOOST_CHECK_NO_THROW(sandpile::verify(result.start.view(), result.heights.view(), result.odometer.view(),
                                          true, {}, options.domain));
  }
}

BOOST_AUTO_TEST_CASE(a_disc_holds_the_cells_whose_centres_are_in_the_circle) {
  for (const Extent cells : {Extent{1, 1}, Extent{4, 4}, Extent{5, 8}, Extent{9, 4}, Extent{131, 131}}) {
    const auto disc = sandpile::Domain::disc(cells);
    const Index diameter = std::min(cells.width, cells.height);
    Index wrong = 0;
    for (Index i = 0; i < cells.cells(); ++i) {
      const Index down = 2 * (i / cells.width) + 1 - cells.height;
      const Index across = 2 * (i % cells.width) + 1 - cells.width;
      const bool inside = down * down + across * across <= diameter * diameter;
      wrong += disc.contains(i / cells.width, i % cells.width) == inside ? 0 : 1;
    }
    BOOST_TEST(wrong == 0);
    BOOST_TEST((disc.same_from_left_and_right() && disc.same_from_top_and_bottom()));
  }
  BOOST_TEST(sandpile::Domain::disc({131, 131}).breadth({131, 131}) == 93);
}

BOOST_AUTO_TEST_CASE(a_coarser_domain_keeps_a_thin_wall) {
  for (Index wall = 1; wall < 40; ++wall) {
    const sandpile::Domain fine({41, 9}, [wall](const auto& add) {
      for (Index row = 0; row < 9; ++row) {
        add(row, 0, wall);
        add(row, wall + 1, 41);
      }
    });
    BOOST_TEST(fine.same_from_left_and_right() == (wall == 20));
    BOOST_TEST(!fine.shrunk({21, 5}).contains(2, (2 * (wall + 1) * 22 + 42) / 84 - 1));
  }
}

BOOST_AUTO_TEST_CASE(sinks_are_transparent) {
  const sandpile::Heights heights = sandpile::filled_start({4, 4}, 0);
  std::vector<io::Pixel> pixels(6);
  sandpile::draw_on_first(
      {}, heights.view(), [&](const io::Picture& picture) { picture.paint_row(1, pixels); },
      sandpile::Domain::disc({4, 4}));
  for (Index i = 0; i < 6; ++i) BOOST_TEST((pixels[i] == io::Pixel{}) == (i != 2 && i != 3));
}

BOOST_AUTO_TEST_CASE(a_domain_must_fit_its_grid) {
  const sandpile::Options options{.domain = sandpile::Domain::disc({8, 8})};
  BOOST_CHECK_THROW(sandpile::stabilise(*this, sandpile::filled_start({8, 9}, 4), options), InputError);
  BOOST_CHECK_THROW(sandpile::identity(*this, {9, 8}, options), InputError);
  BOOST_CHECK_THROW(sandpile::pile_on_plane(*this, 100, 0, options), InputError);
  BOOST_CHECK_THROW(sandpile::Domain({3, 3}, [](const auto& add) { add(1, 2, 4); }), InputError);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
