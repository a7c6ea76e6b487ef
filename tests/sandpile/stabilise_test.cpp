#include "scree/sandpile/stabilise.hpp"

#include <boost/test/unit_test.hpp>
#include <set>

#include "scree/geometry/error.hpp"
#include "scree/sandpile/starts.hpp"
#include "scree/sandpile/verify.hpp"
#include "tests/support/reference.hpp"

namespace scree::test {
namespace {

using sandpile::HeadStart;

ReferencePile reference_identity(Extent extent) {
  Cells start = ReferencePile(extent, Cells(extent.cells(), 6)).stabilise().heights;
  for (auto& height : start) height = 6 - height;
  return ReferencePile(extent, start).stabilise();
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(stabilising, runtime::Session)

BOOST_AUTO_TEST_CASE(the_identity_has_its_known_values) {
  for (const HeadStart head_start : {HeadStart::never, HeadStart::always}) {
    const auto identity = [&](Index side) {
      return sandpile::identity(*this, {side, side}, {.head_start = head_start});
    };
    BOOST_TEST((cells_of(identity(3).heights.view()) == Cells{2, 1, 2, 1, 0, 1, 2, 1, 2}));
    BOOST_TEST(
        (cells_of(identity(4).heights.view()) == Cells{2, 3, 3, 2, 3, 2, 2, 3, 3, 2, 2, 3, 2, 3, 3, 2}));
    // OEIS A307652.
    Index side = 2;
    for (const std::uint64_t grains : {8, 12, 40, 52, 72, 88, 136, 160, 216, 244})
      BOOST_TEST(identity(side++).grains == grains);
    BOOST_TEST(identity(512).grains == 607792U);
  }
  const auto large = sandpile::identity(*this, {1024, 1024});
  BOOST_TEST(large.guessed);
  BOOST_TEST(large.grains == 2436960U);
}

BOOST_AUTO_TEST_CASE(the_identity_of_any_rectangle_meets_its_definition) {
  for (const Extent extent : {Extent{1, 1}, Extent{1, 9}, Extent{40, 2}, Extent{31, 50}, Extent{140, 133}}) {
    const ReferencePile expected = reference_identity(extent);
    const auto direct = sandpile::identity(*this, extent, {.head_start = HeadStart::always});
    BOOST_TEST((cells_of(direct.heights.view()) == expected.heights));
    const auto counted =
        sandpile::identity(*this, extent, {.head_start = HeadStart::always, .keep_odometer = true});
    BOOST_TEST((cells_of(counted.odometer.view()) == expected.odometer));
  }
}

BOOST_AUTO_TEST_CASE(piles_on_the_plane_have_their_known_values) {
  const auto pile = sandpile::pile_on_plane(*this, 1 << 17, 0, {.keep_odometer = true});
  BOOST_TEST((sandpile::total_topplings(pile.odometer.view()) == 305502617));
  const auto large = sandpile::pile_on_plane(*this, 1 << 20);
  BOOST_TEST(large.guessed);
  BOOST_TEST((large.heights.extent() == Extent{747, 747}));
  BOOST_TEST(large.grains == 1U << 20);
  BOOST_CHECK_THROW(sandpile::pile_on_plane(*this, 100, 3), InputError);
}

BOOST_AUTO_TEST_CASE(a_pile_is_cropped_to_the_cells_it_reached) {
  for (const std::uint64_t background : {0, 1, 2}) {
    for (const std::uint64_t grains : {0, 1, 4, 17, 1000}) {
      const auto pile = sandpile::pile_on_plane(*this, grains, background);
      ReferencePile expected(
          sandpile::with_pile(sandpile::filled_start({81, 81}, background), grains).view());
      const auto& counts = expected.stabilise().odometer;
      const auto first = std::find_if(counts.begin(), counts.end(), [](auto count) { return count > 0; });
      const Index radius = first == counts.end() ? 0 : 41 - (first - counts.begin()) / 81;
      const Rect reached = Rect{40, 40, 41, 41}.grown(radius);
      BOOST_TEST((cells_of(pile.heights.view()) == cells_of(expected.as_heights().view().window(reached))));
    }
  }
}

BOOST_AUTO_TEST_CASE(the_head_start_steps_aside_where_it_would_not_pay) {
  const auto guessed = [&](const std::string& start, const sandpile::Options& options = {}) {
    return sandpile::stabilise(*this, sandpile::named_start(start, {1022, 1022}), options).guessed;
  };
  BOOST_TEST(guessed("4partout"));
  BOOST_TEST(!guessed("alea"));
  BOOST_TEST(!guessed("spirals"));
  BOOST_TEST(!guessed("4partout", {.settings = {.iteration_limit = 10}}));
}

BOOST_AUTO_TEST_CASE(the_observer_hears_of_each_level_and_phase) {
  std::set<std::pair<Index, std::string_view>> heard;
  Index levels = 0;
  const auto listen = [&](const sandpile::Status& status) {
    heard.emplace(status.level, status.phase);
    levels = status.levels;
  };
  sandpile::identity(*this, {250, 250}, {.observer = listen});
  BOOST_TEST(levels == 3);
  BOOST_TEST((heard == decltype(heard){{1, "toppling"},
                                       {2, "guessing"},
                                       {2, "toppling"},
                                       {2, "proving"},
                                       {3, "guessing"},
                                       {3, "toppling"},
                                       {3, "proving"}}));
}

BOOST_AUTO_TEST_CASE(verification_catches_each_kind_of_fault) {
  const auto verify = [](const ReferencePile& start, ReferencePile result) {
    sandpile::verify(start.as_heights().view(), result.as_heights().view(),
                     View(result.odometer.data(), result.extent), true);
  };
  const ReferencePile start({6, 5}, Cells(30, 5));
  const ReferencePile exact = ReferencePile(start).stabilise();
  BOOST_CHECK_NO_THROW(verify(start, exact));
  BOOST_CHECK_THROW(verify(start, start), std::runtime_error);

  ReferencePile miscounted = exact;
  ++miscounted.odometer[7];
  BOOST_CHECK_THROW(verify(start, miscounted), std::runtime_error);

  // Stable, and it adds up, but neither cell could have toppled first.
  ReferencePile overdone({2, 1}, {0, 0});
  overdone.odometer = {1, 1};
  BOOST_CHECK_THROW(verify({{2, 1}, {3, 3}}, overdone), std::runtime_error);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
