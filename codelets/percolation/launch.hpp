// Queues the kernel launches that advance a percolation tile on a device.
#pragma once

#include "codelets/percolation/tile.hpp"
#include "scree/device/queue.hpp"

namespace scree::percolation {

struct TorusJob;

Index device_workspace_bytes(Extent words);
Index device_torus_bytes(Extent words);

// The padded tile must be at the start of the workspace, with no gaps between its lines. Only the extent of
// `job.words` is used.
class DeviceRows {
 public:
  DeviceRows(device::Queue& queue, const TileJob& job);
  DeviceRows(device::Queue& queue, const TorusJob& job);

  // The byte offset in the workspace of the padded tile after the last launch. Only its owned words are
  // valid.
  Index result() const { return result_; }

  // Call this only after the queue has finished.
  bool any_wet() const { return *reinterpret_cast<const int*>(report_.get()) != 0; }

 private:
  Index result_ = 0;
  device::Fetched report_;
};

}  // namespace scree::percolation
