#include "scree/sandpile/verify.hpp"

#include <fmt/core.h>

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

[[noreturn]] void reject(Cell cell, const char* fault) {
  throw std::runtime_error(
      fmt::format("Verification failed: the cell at row {}, column {} {}.", cell.row, cell.column, fault));
}

}  // namespace

Topplings total_topplings(View<const std::uint64_t> odometer) {
  Topplings total = 0;
  for (Index row = 0; row < odometer.height(); ++row) {
    total = std::accumulate(odometer.row(row), odometer.row(row) + odometer.width(), total);
  }
  return total;
}

void verify(RawView start, RawView result, View<const std::uint64_t> odometer, bool should_be_stable) {
  if (start.extent() != result.extent() || start.extent() != odometer.extent()) {
    throw std::invalid_argument("The start, the result and the odometer must have one size.");
  }
  const auto count = [&](Cell cell) -> Topplings {
    return odometer.bounds().contains(cell.row, cell.column) ? odometer(cell.row, cell.column) : 0;
  };
  // How many more neighbours must leave the set of toppled cells before this one may. 0 outside the set.
  const Grid<std::uint8_t> waiting(start.extent());
  std::queue<Cell> leaving;

  for (Cell cell{0, 0}; cell.row < start.height(); ++cell.row) {
    for (cell.column = 0; cell.column < start.width(); ++cell.column) {
      const std::uint64_t height = height_at(result, cell.row, cell.column);
      Topplings received = height_at(start, cell.row, cell.column);
      Topplings heat = height;
      for (const Cell next : cell.neighbours()) {
        received += count(next);
        heat += count(next) == 0 ? 1 : 0;
      }
      if (received != height + 4 * count(cell)) reject(cell, "does not hold what the topplings leave it");
      if (should_be_stable && height > 3) reject(cell, "is unstable");
      if (count(cell) == 0) continue;
      if (heat > 3) leaving.push(cell);
      waiting.view()(cell.row, cell.column) = heat > 3 ? 0 : 4 - heat;
    }
  }

  for (; !leaving.empty(); leaving.pop()) {
    for (const Cell next : leaving.front().neighbours()) {
      if (count(next) == 0) continue;
      std::uint8_t& left = waiting.view()(next.row, next.column);
      if (left > 0 && --left == 0) leaving.push(next);
    }
  }
  const std::uint8_t* first = waiting.view().row(0);
  const Index stuck =
      std::find_if(first, first + start.extent().cells(), [](auto left) { return left > 0; }) - first;
  if (stuck < start.extent().cells())
    reject({stuck / start.width(), stuck % start.width()}, "toppled too often");
}

}  // namespace scree::sandpile
