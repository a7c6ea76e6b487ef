#include <boost/test/unit_test.hpp>
#include <set>

#include "scree/geometry/grid.hpp"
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

BOOST_AUTO_TEST_CASE(buffers_are_zero_and_aligned) {
  for (const Index bytes : {1, 1000, 1 << 20, 5 << 20}) {
    const Buffer buffer(bytes);
    BOOST_TEST(reinterpret_cast<std::uintptr_t>(buffer.data()) % 64 == 0U);
    BOOST_TEST(std::count(buffer.data(), buffer.data() + bytes, std::byte{}) == bytes);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
