// What the launchers share: two copies of a padded tile, which launches read and write in turn.
#pragma once

#include "codelets/dialect.h"
#include "scree/device/queue.hpp"

namespace scree {

static_assert(BLOCK_THREADS == device::kBlockThreads);

inline Box box_of(Rect rect) {
  return {static_cast<int>(rect.left), static_cast<int>(rect.top), static_cast<int>(rect.right),
          static_cast<int>(rect.bottom)};
}

// The tile starts as dense rows at the front of the workspace.
struct DoubleBuffer {
  DoubleBuffer(Extent padded, Index cell_bytes)
      : to(round_up(padded.cells() * cell_bytes, 256)), end(2 * to) {}

  template <class Parameters>
  void launch(device::Queue& queue, const device::Program& program, Index blocks, Parameters parameters) {
    parameters.from = from;
    parameters.to = to;
    queue.launch(program, blocks, std::as_bytes(std::span(&parameters, 1)));
    std::swap(from, to);
  }

  Index from = 0;  // where the latest cells are
  Index to;
  Index end;  // of both copies
};

}  // namespace scree
