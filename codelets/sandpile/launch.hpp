// A tile's sweeps on a device. The asynchronous order is the chessboard's, so the halo must hold ghosts.
#pragma once

#include "codelets/sandpile/tile.hpp"
#include "scree/device/queue.hpp"

namespace scree::sandpile {

Index device_workspace_bytes(Extent padded, Index cell_bytes);

// The padded tile lies at the front of the workspace, as dense rows.
class DeviceSweeps {
 public:
  DeviceSweeps(device::Queue& queue, const TileJob& job, Index cell_bytes, bool count_top_row);

  // Where the owned cells will be, in rows of the same length.
  Index result() const { return result_; }

  // These are for after the queue has finished.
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
