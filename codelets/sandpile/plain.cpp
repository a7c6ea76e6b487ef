// The plain loops: the model as it is defined, one cell at a time.
#include "codelets/sandpile/framed.hpp"

namespace scree::sandpile {
namespace {

struct PlainSweeps {
  template <class Cell>
  static bool synchronous(View<Cell> now, View<Cell> next, Rect watched) {
    bool toppled = false;
    for (Index row = 0; row < now.height(); ++row) {
      for (Index column = 0; column < now.width(); ++column) {
        const Cell* cell = &now(row, column);
        next(row, column) =
            *cell % 4 + cell[-1] / 4 + cell[1] / 4 + cell[-now.pitch()] / 4 + cell[now.pitch()] / 4;
        toppled = toppled || (*cell >= 4 && watched.contains(row, column));
      }
    }
    return toppled;
  }

  template <class Cell>
  static bool asynchronous(View<Cell> cells, Cell* /*spare_row*/) {
    bool toppled = false;
    for (Index row = 0; row < cells.height(); ++row) {
      for (Index column = 0; column < cells.width(); ++column) {
        Cell* cell = &cells(row, column);
        if (*cell < 4) continue;
        const Cell falling = *cell / 4;
        *cell %= 4;
        cell[-1] += falling;
        cell[1] += falling;
        cell[-cells.pitch()] += falling;
        cell[cells.pitch()] += falling;
        toppled = true;
      }
    }
    return toppled;
  }
};

}  // namespace

SweepResult sweep_plain(RawView cells, const SweepJob& job) noexcept {
  return visit_unsigned(cells, [&](auto typed) { return sweep_framed<PlainSweeps>(typed, job); });
}

}  // namespace scree::sandpile
