// Queues the kernel launches that sweep a sandpile tile on a device. Devices use the chessboard order for
// asynchronous sweeps, so the halo must hold ghost cells and can't be an overflow zone (see tile.hpp).
#pragma once

#include "codelets/sandpile/tile.hpp"
#include "scree/device/queue.hpp"

namespace scree::sandpile {

Index device_workspace_bytes(Extent padded, Index cell_bytes);

// Fills `to` with cells that start at `first`, and lie that many cells apart. Both are in the workspace.
void enqueue_copy(device::Queue& queue, const device::View& first, Index row_step, Index column_step,
                  const device::View& to);

// The padded tile must be at the start of the workspace, with no gaps between its rows.
class DeviceSweeps {
 public:
  DeviceSweeps(device::Queue& queue, const TileJob& job, Index cell_bytes, bool count_top_row);

  // The byte offset in the workspace of the padded tile after the last launch. Only its owned cells are
  // valid.
  Index result() const { return result_; }

  // Call these only after the queue has finished.
  Index last_toppling() const;
  Rect unstable() const;
  std::span<const std::uint64_t> top_row_topplings() const;

 private:
  const int* report() const { return reinterpret_cast<const int*>(fetched_.get()); }

  Order order_;
  Rect owned_;
  Index counted_columns_;
  Index result_ = 0;
  device::Fetched fetched_;
};

}  // namespace scree::sandpile
