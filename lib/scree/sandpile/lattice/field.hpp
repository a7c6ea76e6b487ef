// Values on the cells of any lattice, for the passes of a head start. Each rank holds a run of whole rows.
#pragma once

#include <array>
#include <vector>

#include "codelets/lattice/weighted_sum.hpp"
#include "scree/engine/fetched_rows.hpp"
#include "scree/geometry/lattice.hpp"

namespace scree::sandpile::lattice {

template <class Value>
using Field = engine::DistributedGridOf<Value>;

// Of zeros.
template <class Value>
Field<Value> make_field(const runtime::Session& session, Extent cells) {
  const runtime::Ranks& ranks = session.ranks();
  return Field<Value>(cells, {.ranks = ranks, .rank_grid = Extent{1, ranks.count()}, .has_ghosts = false});
}

// Calls `action(row, room)` for this rank's rows, on all workers. `room` has a Value for each column.
template <class Value, class Action>
void for_each_row(runtime::Session& session, const std::string& name, const engine::DistributedView& grid,
                  const Action& action) {
  grid.for_each_slice(session, name, [&](Rect slice) {
    std::vector<Value> room(grid.extent().width);
    for (Index row = slice.top; row < slice.bottom; ++row) action(row, std::span(room));
  });
}

// A neighbour, and its weight for a cell of each parity of row + column.
struct Bond {
  NeighbourOffset offset;
  std::array<double, 2> weights{};
};

// The lattice's own, of weight 1.
std::vector<Bond> bonds_of(const LatticeGraph& graph);

// The weighted sum of each cell's neighbours. Making it is collective.
template <class Value>
class NeighbourSums {
 public:
  NeighbourSums(const LatticeGraph& graph, std::span<const Bond> bonds, const engine::DistributedView& values,
                const engine::DistributedView& target)
      : graph_(graph), bonds_(bonds), rows_(values, target, graph.row_reach()) {}

  const Value* own(Index row) const { return rows_.row_of<Value>(row); }

  void of_row(Index row, std::span<Value> sums) const {
    const Index last = graph_.x.length - 1;
    std::array<WeightedRow<Value>, std::size_t{2} * kMostNeighbours> inner;
    std::size_t count = 0;
    Value at_first = 0;
    Value at_last = 0;
    for (const Bond& bond : bonds_) {
      const Index other = graph_.row_towards(row, bond.offset);
      if (other < 0) continue;
      const Value* values = own(other);
      const auto weight = [&](Index column) { return static_cast<Value>(bond.weights[(row + column) & 1]); };
      const auto at_end = [&](Index column) -> Value {
        const Index beside = graph_.x.wrapped(column + bond.offset.right);
        return beside < 0 ? 0 : weight(column) * values[beside];
      };
      at_first += at_end(0);
      at_last += at_end(last);
      if (last > 1) inner[count++] = {values + 1 + bond.offset.right, weight(1), weight(2)};
    }
    if (last > 1) weighted_sum(std::span(inner.data(), count), sums.subspan(1, last - 1));
    sums[0] = at_first;
    sums[last] = at_last;
  }

 private:
  const LatticeGraph graph_;
  const std::span<const Bond> bonds_;
  const engine::FetchedRows rows_;
};

}  // namespace scree::sandpile::lattice
