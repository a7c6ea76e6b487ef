#include "scree/sandpile/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <queue>
#include <stdexcept>
#include <vector>

#include "scree/engine/spread.hpp"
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

[[noreturn]] void reject(Cell cell, const char* fault) {
  throw std::runtime_error(
      fmt::format("Verification failed: the cell at row {}, column {} {}.", cell.row, cell.column, fault));
}

// Takes cells out of the set of those that toppled, on this rank's rows.
class Peeling {
 public:
  Peeling(Extent cells, const runtime::Ranks& ranks)
      : ranks_(ranks), own_(ranks.own_rows(cells)), waiting_(cells) {}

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
          if (own_.contains(next.row, next.column)) {
            warm(next);
          } else if (waiting_.view().bounds().contains(next.row, next.column)) {
            elsewhere.push_back(next);
          }
        }
      }
      elsewhere = ranks_.concatenate(elsewhere);
      for (const Cell cell : elsewhere) {
        if (own_.contains(cell.row, cell.column)) warm(cell);
      }
      goes_on = !elsewhere.empty();
    }
  }

  void check_empty() const {
    const std::span cells(waiting_.view().row(own_.top), own_.extent().cells());
    const Index stuck =
        std::find_if(cells.begin(), cells.end(), [](auto left) { return left > 0; }) - cells.begin();
    if (stuck < std::ssize(cells))
      reject({own_.top + stuck / own_.width(), stuck % own_.width()}, "toppled too often");
  }

 private:
  void warm(Cell cell) {
    std::uint8_t& left = waiting_.view()(cell.row, cell.column);
    if (left > 0 && --left == 0) leaving_.push(cell);
  }

  const runtime::Ranks& ranks_;
  const Rect own_;
  // How many more neighbours must leave the set before this one may. 0 outside the set.
  const Grid<std::uint8_t> waiting_;
  std::queue<Cell> leaving_;
};

}  // namespace

Topplings total_topplings(View<const std::uint64_t> odometer, const runtime::Ranks& ranks) {
  const Rect own = ranks.own_rows(odometer.extent());
  Topplings total = 0;
  for (Index row = own.top; row < own.bottom; ++row) {
    total = std::accumulate(odometer.row(row), odometer.row(row) + odometer.width(), total);
  }
  return ranks.sum(total);
}

void verify(RawView start, RawView result, View<const std::uint64_t> odometer, bool should_be_stable,
            const runtime::Ranks& ranks, const Domain& domain) {
  if (start.extent() != result.extent() || start.extent() != odometer.extent()) {
    throw std::invalid_argument("The start, the result and the odometer must have one size.");
  }
  domain.check_fits(start.extent());
  engine::fetch_margin(ranks, engine::for_fetching(odometer), 1);
  const auto count = [&](Cell cell) -> Topplings {
    return odometer.bounds().contains(cell.row, cell.column) ? odometer(cell.row, cell.column) : 0;
  };
  const Rect own = ranks.own_rows(start.extent());
  Peeling toppled(start.extent(), ranks);
  ranks.together([&] {
    for (Cell cell{own.top, 0}; cell.row < own.bottom; ++cell.row) {
      for (cell.column = 0; cell.column < start.width(); ++cell.column) {
        const std::uint64_t height = height_at(result, cell.row, cell.column);
        if (!domain.contains(cell.row, cell.column)) {
          if (height > 0 || count(cell) > 0) reject(cell, "is a sink, but holds sand or toppled");
          continue;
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
      }
    }
  });
  toppled.peel();
  ranks.together([&] { toppled.check_empty(); });
}

}  // namespace scree::sandpile
