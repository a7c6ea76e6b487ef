#include "scree/sandpile/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <queue>
#include <stdexcept>
#include <vector>

#include "scree/engine/fetched_rows.hpp"
#include "scree/sandpile/heights.hpp"

namespace scree::sandpile {
namespace {

struct Cell {
  Index row;
  Index column;
};

template <class Action>
void for_each_cell(const engine::DistributedView& grid, const Action& action) {
  grid.for_each_block([&](Rect block) {
    for (Index row = block.top; row < block.bottom; ++row) {
      for (Index column = block.left; column < block.right; ++column) action(Cell{row, column});
    }
  });
}

[[noreturn]] void reject(Cell cell, const char* fault) {
  throw std::runtime_error(
      fmt::format("Verification failed: the cell at row {}, column {} {}.", cell.row, cell.column, fault));
}

// Takes cells out of the set of those that toppled, block by block.
class Peeling {
 public:
  Peeling(const LatticeGraph& graph, const runtime::Ranks& ranks)
      : graph_(graph), waiting_(graph.cells(), {ranks}) {}

  // `heat` is its height, and its neighbours that are outside the set.
  void add(Cell cell, Topplings heat) {
    const Topplings degree = graph_.degree();
    if (heat >= degree) leaving_.push(cell);
    waiting_.view()(cell.row, cell.column) = heat >= degree ? 0 : degree - heat;
  }

  void peel() {
    for (bool goes_on = true; goes_on;) {
      std::vector<Cell> elsewhere;
      for (; !leaving_.empty(); leaving_.pop()) {
        graph_.for_each_neighbour(
            leaving_.front().row, leaving_.front().column, [&](Index row, Index column) {
              waiting_.find(row, column) != nullptr ? warm({row, column})
                                                    : elsewhere.push_back({row, column});
            });
      }
      elsewhere = waiting_.ranks().concatenate(elsewhere);
      for (const Cell cell : elsewhere) {
        if (waiting_.find(cell.row, cell.column) != nullptr) warm(cell);
      }
      goes_on = !elsewhere.empty();
    }
  }

  void check_empty() const {
    for_each_cell(waiting_, [this](Cell cell) {
      if (waiting_.view()(cell.row, cell.column) > 0) reject(cell, "toppled too often");
    });
  }

 private:
  void warm(Cell cell) {
    std::uint8_t& left = waiting_.view()(cell.row, cell.column);
    if (left > 0 && --left == 0) leaving_.push(cell);
  }

  const LatticeGraph graph_;
  // How many more neighbours must leave the set before this one may. 0 outside the set.
  const engine::DistributedGridOf<std::uint8_t> waiting_;
  std::queue<Cell> leaving_;
};

}  // namespace

Topplings total_topplings(View<const std::uint64_t> odometer, const runtime::Ranks& ranks) {
  Topplings total = 0;
  for_each_cell({odometer, ranks}, [&](Cell cell) { total += odometer(cell.row, cell.column); });
  return ranks.sum(total);
}

void verify(RawView start, RawView result, View<const std::uint64_t> odometer, bool should_be_stable,
            const runtime::Ranks& ranks, const Domain& domain) {
  if (start.extent() != result.extent() || start.extent() != odometer.extent()) {
    throw std::invalid_argument("The start, the result and the odometer must have one size.");
  }
  domain.check_fits(start.extent());
  const engine::DistributedView counts(odometer, ranks);
  const LatticeGraph graph = domain.graph(start.extent());
  // Ghosts are not deep enough for a solid, and don't go round.
  std::optional<engine::FetchedRows> rows;
  domain.is_open_square() ? counts.fill_ghosts(1)
                          : static_cast<void>(rows.emplace(counts, counts, graph.row_reach()));
  const auto count = [&](Cell cell) -> Topplings {
    return rows ? rows->row_of<std::uint64_t>(cell.row)[cell.column] : odometer(cell.row, cell.column);
  };
  Peeling toppled(graph, ranks);
  ranks.together([&] {
    for_each_cell(counts, [&](Cell cell) {
      const std::uint64_t height = height_at(result, cell.row, cell.column);
      if (!domain.contains(cell.row, cell.column)) {
        if (height > 0 || count(cell) > 0) reject(cell, "is a sink, but holds sand or toppled");
        return;
      }
      Topplings received = height_at(start, cell.row, cell.column);
      Topplings heat = Topplings{height} + graph.degree();
      graph.for_each_neighbour(cell.row, cell.column, [&](Index row, Index column) {
        received += count({row, column});
        heat -= count({row, column}) > 0 ? 1 : 0;
      });
      if (received != height + graph.degree() * count(cell))
        reject(cell, "does not hold what the topplings leave it");
      if (should_be_stable && height > domain.tallest_stable()) reject(cell, "is unstable");
      if (count(cell) > 0) toppled.add(cell, heat);
    });
  });
  toppled.peel();
  ranks.together([&] { toppled.check_empty(); });
}

}  // namespace scree::sandpile
