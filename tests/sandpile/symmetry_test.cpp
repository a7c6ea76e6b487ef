#include "scree/sandpile/head_start/symmetry.hpp"

#include <boost/test/unit_test.hpp>
#include <numeric>

#include "scree/geometry/transpose.hpp"
#include "scree/sandpile.hpp"
#include "scree/sandpile/head_start/march.hpp"
#include "scree/sandpile/head_start/proof.hpp"
#include "scree/sandpile/head_start/relays.hpp"
#include "scree/sandpile/toppling.hpp"
#include "tests/sandpile/masked_pile.hpp"
#include "tests/support/symmetries.hpp"

namespace scree::test {
namespace {

using sandpile::Fold;
using sandpile::HeadStart;

Extent extent_for(Random& random, const std::string& symmetry, Index least, Index most) {
  const Index width = random.between(least, most);
  return {width, needs_square(symmetry) ? width : random.between(least, most)};
}

ReferencePile symmetric_noise(Random& random, Extent extent, const std::string& symmetry, Index most) {
  Cells cells(extent.cells());
  for (auto& cell : cells) cell = random.between(0, most);
  make_symmetric(cells, extent, symmetry);
  return {extent, cells};
}

Fold fold_for(Extent extent, const std::string& symmetry) {
  const auto has = [&](char map) { return symmetry.find(map) != std::string::npos; };
  return {extent, has('a'), has('d'), has('t') || has('o'), symmetry == "o"};
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(symmetry, runtime::Session)

BOOST_AUTO_TEST_CASE(cells_of_any_size_are_transposed) {
  Random random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const RawGrid from({random.between(1, 150), random.between(1, 150)}, random.pick<Index>({1, 2, 4, 8}));
    const RawGrid to(transposed(from.extent()), from.cell_bytes());
    const auto [width, height] = from.extent();
    Cells expected(width * height);
    for (Index i = 0; i < width * height; ++i) {
      sandpile::set_height(from.view(), i / width, i % width, random.between(0, INT64_MAX));
      expected[i % width * height + i / width] = sandpile::height_at(from.view(), i / width, i % width);
    }
    copy_transposed(from.view(), to.view());
    BOOST_TEST((cells_of(to.view()) == expected));
  }
}

BOOST_AUTO_TEST_CASE(is_found_where_it_is_and_missed_by_one_grain) {
  Random random(2);
  for (const std::string& symmetry : kSymmetries) {
    for (const Index most : {40, 200, 1100}) {
      const Extent extent = extent_for(random, symmetry, most * 3 / 4, most);
      BOOST_TEST_INFO_SCOPE(symmetry << " on " << extent.width << "x" << extent.height);
      const sandpile::Heights start = symmetric_noise(random, extent, symmetry, 9).as_heights();
      const Fold fold = sandpile::find_fold(*this, start.view());
      BOOST_TEST((fold == fold_for(extent, symmetry)));
      const auto kept = sandpile::refolded(*this, sandpile::converted(start.view(), 1), {extent}, fold);
      BOOST_TEST((cells_of(sandpile::unfolded(*this, sandpile::converted(kept.view(), 1), fold).view()) ==
                  cells_of(start.view())));
      for (int trial = 0; trial < 12; ++trial) {
        const Index row = random.between(0, extent.height - 1);
        const Index column = random.between(0, extent.width - 1);
        const bool is_own_image = 2 * row + 1 == extent.height || 2 * column + 1 == extent.width ||
                                  row == column || row + column + 1 == extent.width;
        std::uint8_t& height = start.view().as<std::uint8_t>()(row, column);
        ++height;
        BOOST_TEST((is_own_image || sandpile::find_fold(*this, start.view()) == Fold{extent}));
        --height;
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_domain_knows_whether_it_is_its_own_transpose) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const Index side = random.pick<Index>({2, 5, 63, 64, 65, 130});
    Shape shape = random_shape(random, {side, side});
    if (random.one_in(2)) make_symmetric(shape.live, shape.extent, "t");
    if (random.one_in(2)) shape.live[random.between(0, side * side - 1)].flip();
    std::vector<bool> symmetric = shape.live;
    make_symmetric(symmetric, shape.extent, "t");
    BOOST_TEST(shape.domain().is_own_transpose() == (symmetric == shape.live), "seed " << seed);
  }
}

BOOST_AUTO_TEST_CASE(each_gives_the_plain_loops_result_on_any_domain) {
  for (std::uint64_t seed = 0; seed < 240; ++seed) {
    Random random(seed);
    const std::string& symmetry = kSymmetries[seed % kSymmetries.size()];
    const Extent extent = extent_for(random, symmetry, 16, 40);
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    ReferencePile start = random_pile(random, extent);
    make_symmetric(start.heights, extent, symmetry);
    if (random.one_in(4)) ++start.heights[random.between(0, extent.cells() - 1)];
    Shape shape =
        random.one_in(3) ? random_shape(random, extent) : Shape{extent, std::vector(extent.cells(), true)};
    make_symmetric(shape.live, extent, random.one_in(4) ? "" : symmetry);

    sandpile::Options options{.head_start = HeadStart::always, .domain = shape.domain()};
    MaskedPile expected(shape, start.heights);
    const auto recurrent = sandpile::recurrent_equivalent(*this, start.as_heights(), options);
    options.keep_odometer = true;
    const auto stable = sandpile::stabilise(*this, start.as_heights(), options);
    BOOST_TEST((cells_of(stable.heights.view()) == expected.stabilise().heights()));
    BOOST_TEST((cells_of(stable.odometer.view()) == expected.odometer()));
    BOOST_TEST(stable.grains == std::reduce(expected.heights().begin(), expected.heights().end()));
    BOOST_TEST((cells_of(recurrent.heights.view()) == expected.make_recurrent().heights()));
  }
}

// The reference is plain toppling, which is held to the plain loop in its own tests.
BOOST_AUTO_TEST_CASE(each_holds_on_a_grid_large_enough_to_be_toppled_folded) {
  Random random(3);
  for (const std::string& symmetry : kSymmetries) {
    for (const Index parities : {0, 1, 2, 3}) {
      const Extent extent{420 + parities % 2,
                          needs_square(symmetry) ? 420 + parities % 2 : 450 + parities / 2};
      BOOST_TEST_INFO_SCOPE(symmetry << " on " << extent.width << "x" << extent.height);
      ReferencePile start = symmetric_noise(random, extent, symmetry, 7);
      sandpile::Options options{.head_start = HeadStart::never, .keep_odometer = true};
      if (parities == 2) ++start.heights[random.between(0, extent.cells() - 1)];
      if (parities == 3) options.domain = sandpile::Domain::disc(extent);
      const auto plain = sandpile::stabilise(*this, start.as_heights(), options);
      options.head_start = HeadStart::always;
      const auto folded = sandpile::stabilise(*this, start.as_heights(), options);
      BOOST_TEST((cells_of(folded.heights.view()) == cells_of(plain.heights.view())));
      BOOST_TEST((cells_of(folded.odometer.view()) == cells_of(plain.odometer.view())));
    }
  }
}

BOOST_AUTO_TEST_CASE(tiles_below_the_diagonal_are_left_out) {
  // So large that the diagonal pays on any machine, and so thin that it soon comes to rest.
  constexpr Index kSide = 6001;
  Random random(3);
  const sandpile::Heights start({kSide, kSide}, 1);
  const auto cells = start.view().as<std::uint8_t>();
  for (Index row = 0; row < kSide; ++row) {
    for (Index column = row; column < kSide; ++column)
      cells.row(row)[column] = cells.row(column)[row] = random.one_in(4) ? 4 : 1;
  }
  for (const Index whole : {kSide, 2 * kSide - 1, 2 * kSide}) {
    BOOST_TEST_INFO_SCOPE(whole);
    const auto topple = [&](bool diagonal, Cells& top_row) {
      const Fold fold = Fold{{whole, whole}, whole > kSide, whole > kSide, diagonal}.with_relays(true);
      auto toppled =
          sandpile::Toppling(
              *this, sandpile::with_relays(*this, sandpile::converted(start.view(), 1, ranks()), fold), fold,
              top_row, {}, {})
              .run({}, {});
      BOOST_TEST(toppled.plan.diagonal == diagonal);
      if (diagonal) sandpile::fill_below_diagonal(*this, toppled.heights);
      return sandpile::without_relays(*this, std::move(toppled.heights), fold);
    };
    Cells top_row(whole);
    Cells expected_top_row(whole);
    BOOST_TEST(sandpile::same_cells(topple(true, top_row).view(), topple(false, expected_top_row).view()));
    BOOST_TEST((top_row == expected_top_row));
  }
}

BOOST_AUTO_TEST_CASE(relays_give_back_their_grains_at_any_sweep) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    Random random(seed);
    const auto symmetry = random.pick<std::string>({"a", "d", "ad"});
    const Extent extent = extent_for(random, symmetry, 20, 50);
    const ReferencePile start = symmetric_noise(random, extent, symmetry, random.pick<Index>({7, 250}));
    const Fold fold{extent, symmetry != "d", symmetry != "a"};
    const auto topple = [&](sandpile::Heights heights, std::optional<Index> sweeps) {
      const Fold relayed = fold.with_relays(true);
      sandpile::Toppling toppling(*this, sandpile::with_relays(*this, std::move(heights), relayed), relayed,
                                  {}, {}, {});
      return sandpile::without_relays(*this, toppling.run({.iteration_limit = sweeps}, {}).heights, relayed);
    };
    auto kept = sandpile::refolded(*this, start.as_heights(), {extent}, fold);
    kept = topple(topple(std::move(kept), random.between(1, 20)), {});
    const auto plain = sandpile::stabilise(*this, start.as_heights());
    const auto whole = sandpile::unfolded(*this, std::move(kept), fold);
    BOOST_TEST(sandpile::same_cells(whole.view(), plain.heights.view()));
  }
}

BOOST_AUTO_TEST_CASE(the_folded_proof_agrees_with_toppling_the_sink) {
  std::array<int, 2> verdicts{};
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    Random random(seed);
    const auto symmetry = random.pick<std::string>({"a", "d", "ad", "t", "adt"});
    const Extent extent = extent_for(random, symmetry, 3, 12);
    const Shape all{extent, std::vector(extent.cells(), true)};
    Cells cells =
        MaskedPile(all, symmetric_noise(random, extent, symmetry, 3).heights).make_recurrent().heights();
    std::uint64_t& lowered = cells[random.between(0, extent.cells() - 1)];
    lowered -= lowered > 0 ? 1 : 0;
    make_symmetric(cells, extent, symmetry);
    const Fold fold = fold_for(extent, symmetry);
    const auto kept = sandpile::refolded(*this, ReferencePile(extent, cells).as_heights(), {extent}, fold);
    const bool is_recurrent = MaskedPile(all, cells).is_recurrent();
    BOOST_TEST(sandpile::burns_whole(*this, fold, kept.view(), {}) == is_recurrent, "seed " << seed);
    ++verdicts[is_recurrent ? 1 : 0];
  }
  BOOST_TEST(std::min(verdicts[0], verdicts[1]) > 50);
}

BOOST_AUTO_TEST_CASE(the_folded_count_refuses_one_grain_too_many_anywhere) {
  Random random(4);
  for (const std::string symmetry : {"a", "d", "ad", "t", "adt"}) {
    for (const Index side : {8, 9}) {
      ReferencePile pile = symmetric_noise(random, {side, side}, symmetry, 9);
      const Fold fold = fold_for(pile.extent, symmetry);
      const auto start = sandpile::refolded(*this, pile.as_heights(), {pile.extent}, fold);
      const auto result = sandpile::refolded(*this, pile.stabilise().as_heights(), {pile.extent}, fold);
      const sandpile::Odometer odometer(fold.kept());
      const auto count = [&] {
        sandpile::march(this, fold, start.view(), result.view(), pile.odometer, odometer);
      };
      BOOST_CHECK_NO_THROW(count());
      for (Index row = 0; row < fold.kept().height; ++row) {
        for (Index column = fold.diagonal ? row : 0; column < fold.kept().width; ++column) {
          ++result.view().as<std::uint8_t>()(row, column);
          BOOST_CHECK_THROW(count(), std::logic_error);
          --result.view().as<std::uint8_t>()(row, column);
        }
      }
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
