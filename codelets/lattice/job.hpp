// One task's work on one tile of any lattice, for a core or a device.
#pragma once

#include "codelets/sandpile/sinks.hpp"
#include "scree/geometry/lattice.hpp"

namespace scree::sandpile {

struct LatticeJob {
  LatticeGraph graph;
  // In the grid's coordinates. Its ghosts are as deep as the sweeps reach, and may lie past a periodic end.
  Rect padded;
  Rect owned;  // within `padded`
  Index sweeps = 0;
  bool lazy = true;
  bool uses_bits = true;  // where the heights allow
  Sinks sinks = {};       // of the whole grid; they hold 0

  // If a tile has no ghosts on a periodic axis, it spans that, and the kernel joins its ends.
  bool closes_columns() const { return graph.x.periodic && owned.width() == padded.width(); }
  bool closes_rows() const { return graph.wraps_rows() && owned.height() == padded.height(); }

  // Calls `action(left, right)` for the runs of sinks among `cells`, which are part of one row and may lie
  // past periodic ends.
  template <class Action>
  void for_each_sink_run(Rect cells, const Action& action) const {
    if (sinks.none()) return;
    const Index row = LatticeAxis{graph.cells().height, true}.wrapped(cells.top);
    for (Index left = cells.left; left < cells.right;) {
      const Index first = graph.x.wrapped(left);
      const Index count = std::min(cells.right - left, graph.x.length - first);
      sinks.window({first, row, first + count, row + 1}).for_each_sink_run(0, [&](Index from, Index to) {
        action(left + from, left + to);
      });
      left += count;
    }
  }
};

}  // namespace scree::sandpile
