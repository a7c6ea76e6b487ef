#include <boost/test/unit_test.hpp>
#include <set>

#include "scree/geometry/grid.hpp"
#include "scree/geometry/ownership.hpp"
#include "scree/geometry/tiling.hpp"
#include "tests/support/random.hpp"

namespace scree::test {

BOOST_AUTO_TEST_SUITE(geometry)

BOOST_AUTO_TEST_CASE(empty_rectangles_stay_out_of_the_way) {
  const Rect rect{2, 3, 5, 7};
  BOOST_TEST(Rect{}.grown(4).empty());
  BOOST_TEST((Rect{}.joined(rect) == rect));
  BOOST_TEST(rect.clipped({5, 0, 9, 9}).empty());
  BOOST_TEST((rect.relative_to({1, 1, 9, 9}) == Rect{1, 2, 4, 6}));
}

BOOST_AUTO_TEST_CASE(tiles_cover_each_cell_once_and_are_found_by_their_cells) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const Extent grid{random.between(1, 30), random.between(1, 30)};
    const Tiling tiling(grid, {random.between(1, 35), random.between(1, 35)});
    const Rect probe{random.between(-5, 20), random.between(-5, 20), random.between(0, 35),
                     random.between(0, 35)};
    std::vector<int> owners(grid.cells());
    std::set<Index> expected;
    for (Index tile = 0; tile < tiling.size(); ++tile) {
      for (Index i = 0; i < grid.cells(); ++i) {
        if (!tiling.bounds(tile).contains(i / grid.width, i % grid.width)) continue;
        ++owners[i];
        if (probe.contains(i / grid.width, i % grid.width)) expected.insert(tile);
      }
    }
    std::set<Index> touched;
    tiling.for_each_touching(probe, [&](Index tile) { touched.insert(tile); });
    BOOST_TEST(std::count(owners.begin(), owners.end(), 1) == grid.cells());
    BOOST_TEST((touched == expected));
  }
}

BOOST_AUTO_TEST_CASE(ranks_are_arranged_for_the_shortest_borders) {
  BOOST_TEST((rank_grid_for({100, 100}, 2) == Extent{1, 2}));
  BOOST_TEST((rank_grid_for({100, 100}, 64) == Extent{8, 8}));
  BOOST_TEST((rank_grid_for({300, 200}, 6) == Extent{3, 2}));
  BOOST_TEST((rank_grid_for({1000, 10}, 7) == Extent{7, 1}));
}

BOOST_AUTO_TEST_CASE(each_cell_is_in_the_block_of_its_holder_alone) {
  Random random(2);
  for (int trial = 0; trial < 200; ++trial) {
    const Blocks blocks{{random.between(1, 12), random.between(1, 12)},
                        {random.between(1, 5), random.between(1, 5)}};
    for (Index cell = 0; cell < blocks.grid.cells(); ++cell) {
      const Index row = cell / blocks.grid.width;
      const Index column = cell % blocks.grid.width;
      for (Index rank = 0; rank < blocks.rank_grid.cells(); ++rank)
        BOOST_TEST_REQUIRE(blocks.of(rank).contains(row, column) == (blocks.holder(row, column) == rank));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_sequence_is_partitioned_by_its_work_and_by_what_was_done) {
  using Work = std::vector<double>;
  BOOST_TEST(partition_sequence(Work{1, 1, 1, 1}, Work{0, 0}) == (std::vector<Index>{0, 0, 1, 1}));
  BOOST_TEST(partition_sequence(Work{3, 1, 1, 1}, Work{0, 0}) == (std::vector<Index>{0, 1, 1, 1}));
  BOOST_TEST(partition_sequence(Work{1, 1, 1, 1}, Work{0, 2}) == (std::vector<Index>{0, 0, 0, 1}));
}

BOOST_AUTO_TEST_CASE(tiles_are_partitioned_into_blocks_of_equal_work) {
  const std::vector<double> none(4);
  BOOST_TEST(partition_tiles({4, 2}, {2, 2}, std::vector<double>(8, 1), none) ==
             (std::vector<Index>{0, 0, 1, 1, 2, 2, 3, 3}));
  // All the work is in the top left quarter.
  std::vector<double> work(16);
  for (const Index tile : {0, 1, 4, 5}) work[tile] = 1;
  const std::vector<Index> owners = partition_tiles({4, 4}, {2, 2}, work, none);
  BOOST_TEST((std::set{owners[0], owners[1], owners[4], owners[5]}.size() == 4U));
}

BOOST_AUTO_TEST_CASE(buffers_are_zero_and_aligned) {
  for (const Index bytes : {1, 1000, 1 << 20, 5 << 20}) {
    const Buffer buffer(bytes);
    BOOST_TEST(reinterpret_cast<std::uintptr_t>(buffer.data()) % 64 == 0U);
    BOOST_TEST(std::count(buffer.data(), buffer.data() + bytes, std::byte{}) == bytes);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
