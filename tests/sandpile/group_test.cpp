#include "scree/sandpile/group.hpp"

#include <boost/test/unit_test.hpp>

#include "scree/geometry/error.hpp"
#include "scree/sandpile/starts.hpp"
#include "tests/sandpile/masked_pile.hpp"

namespace scree::test {
namespace {

Index count_recurrent(runtime::Session& session, const Shape& shape) {
  const sandpile::Domain domain = shape.domain();
  const auto live = std::count(shape.live.begin(), shape.live.end(), true);
  Index count = 0;
  for (Index number = 0; number < Index{1} << (2 * live); ++number) {
    Cells cells(shape.extent.cells(), 9);
    for (Index i = 0, digits = number; i < shape.extent.cells(); ++i) {
      if (shape.live[i]) cells[i] = std::exchange(digits, digits / 4) % 4;
    }
    count += sandpile::is_recurrent(session, ReferencePile(shape.extent, cells).as_heights().view(), domain)
                 ? 1
                 : 0;
  }
  return count;
}

sandpile::Heights copy_of_result(const sandpile::Stabilised& result) {
  return sandpile::converted(result.heights.view(), 1);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(group, runtime::Session)

// The order is the determinant of the Laplacian.
BOOST_AUTO_TEST_CASE(has_the_known_order_on_tiny_domains) {
  BOOST_TEST(count_recurrent(*this, {{2, 1}, {true, true}}) == 15);
  BOOST_TEST(count_recurrent(*this, {{2, 2}, {true, true, true, true}}) == 192);
  BOOST_TEST(count_recurrent(*this, {{2, 2}, {true, true, true, false}}) == 56);
  BOOST_TEST(count_recurrent(*this, {{4, 1}, {true, false, true, true}}) == 4 * 15);
  BOOST_TEST(count_recurrent(*this, {{3, 3}, {false, true, false, true, true, true, false, true, false}}) ==
             768);
}

BOOST_AUTO_TEST_CASE(agrees_with_the_plain_loop_on_any_domain) {
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    Random random(seed);
    const Shape shape = random_shape(random, random_extent(random));
    const ReferencePile start = random_pile(random, shape.extent);
    const bool guesses = !random.one_in(4);
    const sandpile::Options options{
        .head_start = guesses ? sandpile::HeadStart::always : sandpile::HeadStart::never,
        .domain = shape.domain()};
    BOOST_TEST_CONTEXT("seed " << seed) {
      MaskedPile expected(shape, start.heights);
      const auto stable = ReferencePile(shape.extent, expected.stabilise().heights()).as_heights();
      BOOST_TEST(sandpile::is_recurrent(*this, stable.view(), options.domain) == expected.is_recurrent());

      const auto equivalent = sandpile::recurrent_equivalent(*this, start.as_heights(), options);
      BOOST_TEST(equivalent.guessed == guesses);
      BOOST_TEST((cells_of(equivalent.heights.view()) == expected.make_recurrent().heights()));

      const Cells identity = MaskedPile(shape, Cells(shape.extent.cells())).make_recurrent().heights();
      BOOST_TEST((cells_of(sandpile::identity(*this, shape.extent, options).heights.view()) == identity));

      const auto inverse = sandpile::inverse(*this, start.as_heights(), options);
      BOOST_TEST(MaskedPile(shape, cells_of(inverse.heights.view())).is_recurrent());
      BOOST_TEST(
          (cells_of(sandpile::add(*this, inverse.heights.view(), stable.view(), options).heights.view()) ==
           identity));
    }
  }
}

BOOST_AUTO_TEST_CASE(keeps_its_laws_over_several_levels) {
  constexpr Extent kCells{301, 280};
  Random random(1);
  Cells noise(kCells.cells());
  for (auto& cell : noise) cell = random.between(0, 5);
  for (const auto& domain : {sandpile::Domain(), sandpile::Domain::disc(kCells)}) {
    const sandpile::Options options{.domain = domain};
    const auto sum = [&](const sandpile::Stabilised& one, const sandpile::Stabilised& other) {
      return sandpile::add(*this, one.heights.view(), other.heights.view(), options);
    };
    const auto same = [](const sandpile::Stabilised& one, const sandpile::Stabilised& other) {
      return cells_of(one.heights.view()) == cells_of(other.heights.view());
    };
    const auto zero = sandpile::identity(*this, kCells, options);
    const auto a = sandpile::recurrent_equivalent(*this, ReferencePile(kCells, noise).as_heights(), options);
    const auto b = sandpile::inverse(
        *this, sandpile::with_pile(sandpile::filled_start(kCells, 1), Index{1} << 61), options);
    const auto minus_a = sandpile::inverse(*this, copy_of_result(a), options);
    BOOST_TEST((zero.guessed && a.guessed && b.guessed));
    BOOST_TEST(same(sum(zero, b), b));
    BOOST_TEST(same(sum(a, minus_a), zero));
    BOOST_TEST(same(sum(sum(a, b), minus_a), b));
    BOOST_TEST(same(sandpile::inverse(*this, copy_of_result(minus_a), options), a));
  }
}

BOOST_AUTO_TEST_CASE(a_rectangle_inside_a_mask_has_its_known_identity) {
  const sandpile::Domain inside({520, 515}, [](const auto& add) {
    for (Index row = 1; row <= 512; ++row) add(row, 5, 517);
  });
  const auto identity = sandpile::identity(*this, {520, 515}, {.domain = inside});
  BOOST_TEST(identity.grains == 607792U);
  BOOST_TEST((cells_of(identity.heights.view().window({5, 1, 517, 513})) ==
              cells_of(sandpile::identity(*this, {512, 512}).heights.view())));
}

BOOST_AUTO_TEST_CASE(refuses_what_has_no_answer) {
  const auto heavy = sandpile::filled_start({1, 1}, sandpile::kMostGrains);
  BOOST_CHECK_THROW(sandpile::add(*this, heavy.view(), heavy.view()), InputError);
  BOOST_CHECK_THROW(sandpile::add(*this, heavy.view(), sandpile::filled_start({2, 1}, 0).view()), InputError);
  BOOST_CHECK_THROW(sandpile::inverse(*this, sandpile::filled_start({2, 1}, 0), {{.iteration_limit = 1}}),
                    InputError);
  BOOST_TEST(!sandpile::is_recurrent(*this, sandpile::filled_start({3, 3}, 4).view()));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
