#include "scree/sandpile/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <queue>
#include <stdexcept>
#include <vector>

#include "scree/sandpile/heights.hpp"

namespace scree::sandpile {
namespace {

struct Cell {
  Index row;
  Index column;

  std::array<Cell, 4> neighbours() const {
    return {{{row - 1, column}, {row + 1, column}, {row, column - 1}, {row, column + 1}}};
  }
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
  Peeling(Extent cells, const runtime::Ranks& ranks) : waiting_(cells, {ranks}) {}

  // `heat` is its height, and its neighbours that are outside the set.
  void add(Cell cell, Topplings heat) {
    if (heat > 3) leaving_.push(cell);
    waiting_.view()(cell.row, cell.column) = heat > 3 ? 0 : 4 - heat;
  }

  void peel() {
    for (bool goes_on = true; goes_on;) {
      std::vector<Cell> elsewhere;
      for (; !leaving_.empty(); leaving_.pop()) {
        for (const Cell next : leaving_.front().neighbours()) {
          if (waiting_.find(next.row, next.column) != nullptr) {
            warm(next);
          } else if (waiting_.view().bounds().contains(next.row, next.column)) {
            elsewhere.push_back(next);
          }
        }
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
  counts.fill_ghosts(1);
  const auto count = [&](Cell cell) -> Topplings {
    return odometer.bounds().contains(cell.row, cell.column) ? odometer(cell.row, cell.column) : 0;
  };
  Peeling toppled(start.extent(), ranks);
  ranks.together([&] {
    for_each_cell(counts, [&](Cell cell) {
      const std::uint64_t height = height_at(result, cell.row, cell.column);
      if (!domain.contains(cell.row, cell.column)) {
        if (height > 0 || count(cell) > 0) reject(cell, "is a sink, but holds sand or toppled");
        return;
      }
      Topplings received = height_at(start, cell.row, cell.column);
      Topplings heat = height;
      for (const Cell next : cell.neighbours()) {
        received += count(next);
        heat += count(next) == 0 ? 1 : 0;
      }
      if (received != height + 4 * count(cell)) reject(cell, "does not hold what the topplings leave it");
      if (should_be_stable && height > 3) reject(cell, "is unstable");
      if (count(cell) > 0) toppled.add(cell, heat);
    });
  });
  toppled.peel();
  ranks.together([&] { toppled.check_empty(); });
}

}  // namespace scree::sandpile
