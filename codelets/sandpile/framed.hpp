// The sweep loop of the plain and the autovectorised kernel. It works on a copy of the cells that is framed
// by a ring of sink cells.
#pragma once

#include <utility>

#include "codelets/sandpile/sweep.hpp"

namespace scree::sandpile {

// Empties one side of the ring, and adds its grains to `spill`. Returns whether a count has passed the limit.
template <class Cell>
bool drain_side(Cell* first, Index stride, Index count, const Spill& spill) noexcept {
  bool full = false;
  for (Index i = 0; i < count; ++i) {
    const Cell grains = std::exchange(first[i * stride], 0);
    if (spill.counts != nullptr) full |= (spill.counts[i] += grains) > spill.limit;
  }
  return full;
}

// Sinks cut the rows into runs, each of which is swept as a rectangle of its own.
template <class Sweeps, class Cell>
bool sweep_between_sinks(View<Cell> cells, const Sinks& sinks, Cell* spare_row) noexcept {
  bool toppled = false;
  for (Index row = 0; row < cells.height(); ++row) {
    sinks.for_each_live_run(row, [&](Index left, Index right) {
      spare_row[right - left] = 0;
      toppled |= Sweeps::asynchronous(cells.window({left, row, right, row + 1}), spare_row);
    });
  }
  return toppled;
}

// `Sweeps::synchronous(now, next, watched)` and `Sweeps::asynchronous(cells, spare_row)` sweep a view whose
// ring may be read and written. Each returns whether a watched cell toppled.
template <class Sweeps, class Cell>
SweepResult sweep_framed(View<Cell> cells, const SweepJob& job) noexcept {
  const Extent framed{cells.width() + 2, cells.height() + 2};
  const View<Cell> both(reinterpret_cast<Cell*>(job.workspace), {framed.width, 2 * framed.height});
  const Rect inside{1, 1, framed.width - 1, framed.height - 1};
  View<Cell> now = both.window(inside);
  View<Cell> next = both.window(inside.placed_in({0, framed.height, 0, 0}));
  const bool synchronous = job.order == Order::synchronous;
  clear_cells(both.window({0, 0, framed.width, synchronous ? both.height() : framed.height + 2}));
  copy_cells(cells, now);

  SweepResult result;
  bool more = true;
  for (Index sweep = 1; more && sweep <= job.sweeps; ++sweep) {
    bool toppled = false;
    if (synchronous) {
      for (Index i = job.watched.left; job.spills.north.counts != nullptr && i < job.watched.right; ++i) {
        job.spills.north.counts[i] += now(0, i) / 4;
      }
      toppled = Sweeps::synchronous(now, next, job.watched);
      std::swap(now, next);
      more = toppled || !job.lazy || job.watched != cells.bounds();
    } else {
      toppled = job.sinks.none() ? Sweeps::asynchronous(now, next.row(0))
                                 : sweep_between_sinks<Sweeps>(now, job.sinks, next.row(0));
      bool full = drain_side(now.row(-1), 1, now.width(), job.spills.north);
      full |= drain_side(now.row(now.height()), 1, now.width(), job.spills.south);
      full |= drain_side(now.row(0) - 1, now.pitch(), now.height(), job.spills.west);
      full |= drain_side(now.row(0) + now.width(), now.pitch(), now.height(), job.spills.east);
      more = (toppled || !job.lazy) && !full;
    }
    job.sinks.clear(now);
    if (toppled) result.last_toppling = sweep;
  }
  copy_cells(now, cells);
  return result;
}

}  // namespace scree::sandpile
