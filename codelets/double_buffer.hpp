// Two copies of a padded tile in a device's workspace. Each kernel launch reads one and writes the other.
#pragma once

#include "codelets/dialect.h"
#include "scree/device/queue.hpp"

namespace scree {

static_assert(BLOCK_THREADS == device::kBlockThreads);

inline Box box_of(Rect rect) {
  return {static_cast<int>(rect.left), static_cast<int>(rect.top), static_cast<int>(rect.right),
          static_cast<int>(rect.bottom)};
}

// The members are byte offsets into the workspace. Before the first launch, the tile must be at offset 0,
// with no gaps between its rows.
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

  Index from = 0;  // the copy that holds the latest cells
  Index to;
  Index end;  // the first byte after both copies
};

}  // namespace scree
