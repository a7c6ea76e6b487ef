// A sandpile on a general graph, by plain toppling. It shares nothing with the library, not even its table of
// lattices.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "scree/geometry/lattice.hpp"
#include "tests/support/random.hpp"

namespace scree::test {

struct GraphPile {
  using Counts = std::vector<std::uint64_t>;
  static constexpr Index kSink = -1;

  // Cells are numbered in reading order.
  GraphPile(const Connectivity& its_connectivity, Extent its_extent, std::vector<bool> its_sinks = {})
      : connectivity(its_connectivity),
        extent(its_extent),
        sinks(std::move(its_sinks)),
        heights(extent.cells()),
        odometer(extent.cells()) {
    sinks.resize(extent.cells());
    const std::array sides{extent.width, extent.height / connectivity.layers, connectivity.layers};
    const std::array wraps{connectivity.periodic.x, connectivity.periodic.y, connectivity.periodic.z};
    for (Index cell = 0; cell < extent.cells(); ++cell) {
      const std::array place{cell % sides[0], cell / sides[0] % sides[1], cell / sides[0] / sides[1]};
      for (const auto& step : steps_from(place[0] + place[1])) {
        Index next = 0;
        for (int axis = 2; axis >= 0 && next != kSink; --axis) {
          const Index moved =
              wraps[axis] ? (place[axis] + step[axis] + sides[axis]) % sides[axis] : place[axis] + step[axis];
          next = moved < 0 || moved >= sides[axis] ? kSink : next * sides[axis] + moved;
        }
        edges.push_back(next != kSink && sinks[next] ? kSink : next);
      }
    }
    degree = edges.size() / extent.cells();
  }

  // As x, y and z.
  std::vector<std::array<Index, 3>> steps_from(Index parity) const {
    switch (connectivity.lattice) {
      case LatticeKind::triangular: return {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {-1, 1}, {1, -1}};
      case LatticeKind::honeycomb: return {{1, 0}, {-1, 0}, {0, parity % 2 == 0 ? 1 : -1}};
      case LatticeKind::moore: return {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
      case LatticeKind::cubic: return {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
      default: return {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    }
  }

  std::span<const Index> neighbours(Index cell) const {
    return std::span(edges).subspan(cell * degree, degree);
  }
  bool has_sink() const { return std::ranges::count(edges, kSink) + std::ranges::count(sinks, true) > 0; }

  GraphPile with(Counts start) const {
    GraphPile pile = *this;
    pile.heights = std::move(start);
    pile.odometer.assign(extent.cells(), 0);
    for (Index cell = 0; cell < extent.cells(); ++cell) pile.heights[cell] *= sinks[cell] ? 0 : 1;
    return pile;
  }

  void topple(Index cell, std::uint64_t times) {
    heights[cell] -= degree * times;
    odometer[cell] += times;
    for (const Index next : neighbours(cell)) {
      if (next != kSink) heights[next] += times;
    }
  }

  // These return whether a cell toppled.
  bool sweep_synchronously() {
    const Counts before = heights;
    for (Index cell = 0; cell < extent.cells(); ++cell) {
      if (before[cell] >= degree) topple(cell, before[cell] / degree);
    }
    return std::ranges::max(before) >= degree;
  }
  bool sweep_in_place() {
    bool toppled = false;
    for (Index cell = 0; cell < extent.cells(); ++cell) {
      if (heights[cell] < degree) continue;
      topple(cell, heights[cell] / degree);
      toppled = true;
    }
    return toppled;
  }

  Counts stabilised(Counts start) const {
    GraphPile pile = with(std::move(start));
    while (pile.sweep_in_place()) continue;
    return pile.heights;
  }
  Counts added(Counts first, const Counts& second) const {
    for (Index cell = 0; cell < extent.cells(); ++cell) first[cell] += second[cell];
    return stabilised(first);
  }
  Counts identity() const {
    Counts rest = stabilised(Counts(extent.cells(), 2 * (degree - 1)));
    for (std::uint64_t& height : rest) height = 2 * (degree - 1) - height;
    return stabilised(rest);
  }
  // Toppling the sink once leaves it as it was.
  bool is_recurrent(const Counts& stable) const {
    Counts from_sink(extent.cells());
    for (Index cell = 0; cell < extent.cells(); ++cell)
      from_sink[cell] = std::ranges::count(neighbours(cell), kSink);
    return added(stable, from_sink) == stable;
  }

  Connectivity connectivity;
  Extent extent;
  std::vector<bool> sinks;
  std::vector<Index> edges;
  std::uint64_t degree = 0;
  Counts heights;
  Counts odometer;
};

// Any lattice and sides, with up to about so many cells. Its rows may be long, or only a cell or two.
inline GraphPile random_graph(Random& random, Index side, bool needs_sink) {
  Connectivity joined{static_cast<LatticeKind>(random.between(0, 4)), {random.one_in(2), random.one_in(2)}};
  const Index few = random.between(1, 4);
  Extent cells = random.pick<Extent>({{few, random.between(1, 4)},
                                      {few, random.between(1, 4 * side)},
                                      {random.between(1, 4 * side), few},
                                      {random.between(1, side), random.between(1, side)},
                                      {random.between(side / 2, side), random.between(side / 2, side)}});
  if (joined.is_solid()) {
    joined.periodic.z = random.one_in(2);
    joined.layers = random.between(1, 2 + side / 3);
    cells = {divide_up(cells.width, 2), divide_up(cells.height, 4) * joined.layers};
  }
  if (joined.lattice == LatticeKind::honeycomb)
    cells = {round_up(cells.width, joined.periodic.x ? 2 : 1),
             round_up(cells.height, joined.periodic.y ? 2 : 1)};
  std::vector<bool> sinks(cells.cells());
  Index count = random.pick<Index>({0, 0, 1, 3, cells.cells() / 8});
  if (needs_sink && !joined.has_open_side()) count += 2;
  for (; count > 0; --count) sinks[random.between(0, cells.cells() - 1)] = true;
  return {joined, cells, sinks};
}

}  // namespace scree::test
