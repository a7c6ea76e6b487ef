// A tile's rows on a device.
#pragma once

#include "codelets/percolation/tile.hpp"
#include "scree/device/queue.hpp"

namespace scree::percolation {

Index device_workspace_bytes(Extent words);

// The padded tile lies at the front of the workspace, as dense lines. Of `job.words`, only the extent
// matters.
class DeviceRows {
 public:
  DeviceRows(device::Queue& queue, const TileJob& job);

  // Where the owned words will be, in lines of the same length.
  Index result() const { return result_; }

  // For after the queue has finished.
  bool any_wet() const { return *reinterpret_cast<const int*>(report_.get()) != 0; }

 private:
  Index result_ = 0;
  device::Fetched report_;
};

}  // namespace scree::percolation
