#include <boost/test/unit_test.hpp>

#include "codelets/sandpile/bit_targets.hpp"
#include "scree/geometry/grid.hpp"
#include "tests/sandpile/masked_pile.hpp"

namespace scree::test {
namespace {

using sandpile::Order;

// Flat enough to check quickly, in one strip or many, and in one panel or several.
Extent extent_for_planes(Random& random) {
  switch (random.between(0, 3)) {
    case 0: return {random.between(1, 200), random.between(1, 300)};
    case 1: return {random.between(990, 1060), random.between(1, 40)};
    case 2: return {random.between(500, 1400), random.between(100, 220)};
    default: return {random.between(2000, 3300), random.between(1, 20)};
  }
}

Rect most_of(Random& random, Extent extent) {
  const Index left = random.between(0, extent.width / 4);
  const Index top = random.one_in(2) ? 0 : random.between(0, extent.height / 4);
  return {left, top, extent.width - random.between(0, extent.width / 4),
          extent.height - random.between(0, extent.height / 4)};
}

bool is_relay(Index at, Extent extent, const sandpile::SweepJob& job) {
  return (job.relays.last_column && at % extent.width == extent.width - 1) ||
         (job.relays.last_row && at / extent.width == extent.height - 1);
}

// One sweep of plain cells. Returns the cells that toppled.
std::vector<Index> sweep_cells(Cells& cells, const Shape& shape, const sandpile::SweepJob& job) {
  const auto [width, height] = shape.extent;
  const bool synchronous = job.order == Order::synchronous;
  std::vector<Index> toppled;
  for (Index half = 0; half < (synchronous ? 1 : 2); ++half) {
    const std::size_t first = toppled.size();
    for (Index row = 0; row < height; ++row) {
      for (Index column = synchronous ? 0 : (row + job.first_colour + half) % 2; column < width;
           column += synchronous ? 1 : 2) {
        if (cells[row * width + column] > 3) toppled.push_back(row * width + column);
      }
    }
    for (const Index at : std::span(toppled).subspan(first)) {
      cells[at] -= 4;
      for (const Index next :
           {at - width, at + width, at % width > 0 ? at - 1 : -1, (at + 1) % width > 0 ? at + 1 : -1}) {
        if (next < 0 || next >= width * height || !shape.live[next]) continue;
        if (!is_relay(next, shape.extent, job)) {
          ++cells[next];
        } else if (next - at == (job.relays.last_row && next / width == height - 1 ? width : 1)) {
          cells[next] += 4;
        }
      }
    }
  }
  return toppled;
}

void check_planes(std::uint64_t seed) {
  Random random(seed);
  const Extent extent = extent_for_planes(random);
  const bool masked = random.one_in(3);
  const Shape shape =
      masked ? random_shape(random, extent) : Shape{extent, std::vector(extent.cells(), true)};
  const sandpile::Domain domain = shape.domain();
  Cells top_row(extent.width);
  const Rect watched = most_of(random, extent);
  const auto order = random.pick<Order>({Order::synchronous, Order::asynchronous, Order::asynchronous});
  const bool may_relay = order == Order::asynchronous && !masked && std::min(extent.width, extent.height) > 2;
  const sandpile::SweepJob job{.order = order,
                               .sweeps = random.between(1, 40),
                               .lazy = random.one_in(2),
                               .watched = watched,
                               .spills = {.north = {watched.top == 0 ? top_row.data() : nullptr}},
                               .first_colour = random.between(0, 1),
                               .needs_only_watched = random.one_in(2),
                               .relays = {may_relay && random.one_in(2), may_relay && random.one_in(2)}};
  // A thin start comes to rest on the way.
  const Index least = random.pick<Index>({0, 2, 2});
  const Index odds = random.pick<Index>({2, 50, 2000});
  Cells cells(extent.cells());
  for (Index at = 0; at < extent.cells(); ++at) {
    const bool may_fall =
        job.order == Order::synchronous || (at / extent.width + at % extent.width) % 2 == job.first_colour;
    if (shape.live[at]) cells[at] = random.between(least, 3) + (may_fall && random.one_in(odds) ? 4 : 0);
  }

  const Buffer memory(sandpile::used_plane_bytes(extent, masked));
  BOOST_TEST(sandpile::used_plane_bytes(extent, masked) <= sandpile::bit_planes_bytes(extent, masked));
  const sandpile::BitPlanes planes{memory.data(), extent, job.order, job.first_colour, masked};
  sandpile::mark_sinks(planes, domain.sinks(Rect::of(extent)));
  BOOST_TEST_REQUIRE(sandpile::slice(planes, Rect::of(extent), View(cells.data(), extent)));
  const sandpile::SweepResult result = sandpile::sweep_bits(
      planes, job, random.pick<sandpile::Adder>({sandpile::Adder::fewest, sandpile::Adder::mixed}));
  Cells swept(extent.cells());
  sandpile::unslice(planes, Rect::of(extent), View(swept.data(), extent));

  const auto is_watched = [&](Index at) {
    return job.watched.contains(at / extent.width, at % extent.width);
  };
  Index last_toppling = 0;
  Cells expected_top_row(extent.width);
  for (Index sweep = 1; sweep <= job.sweeps; ++sweep) {
    for (const Index at : sweep_cells(cells, shape, job)) {
      if (is_watched(at)) last_toppling = sweep;
      if (is_watched(at) && at < extent.width) ++expected_top_row[at];
    }
  }
  Index wrong = 0;
  bool active = false;
  for (Index at = 0; at < extent.cells(); ++at) {
    if (shape.live[at] && (is_watched(at) || !job.needs_only_watched) &&
        (swept[at] ^ cells[at]) > (is_relay(at, extent, job) ? 3U : 0U))
      ++wrong;
    active = active || (is_watched(at) && cells[at] > 3);
  }
  BOOST_TEST(wrong == 0);
  BOOST_TEST(result.last_toppling == last_toppling);
  BOOST_TEST(result.active == active);
  BOOST_TEST((top_row == expected_top_row));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(bit_planes)

BOOST_AUTO_TEST_CASE(sweep_as_plain_cells_do_at_any_width_with_either_adder) {
  on_every_target([] {
    for (std::uint64_t seed = 0; seed < (sandpile::uses_panels() ? 300 : 80); ++seed) {
      BOOST_TEST_INFO_SCOPE("seed " << seed);
      check_planes(seed);
    }
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace scree::test
