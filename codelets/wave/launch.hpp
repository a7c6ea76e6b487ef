// A tile's steps on a device.
#pragma once

#include <vector>

#include "codelets/wave/tile.hpp"
#include "scree/device/queue.hpp"

namespace scree::wave {

Index device_workspace_bytes(Extent padded, Index steps, Index taps);

// The padded tile lies at the front of the workspace, as dense rows.
class DeviceSteps {
 public:
  DeviceSteps(device::Queue& queue, const Weights& weights, Extent padded, Rect owned, Index steps,
              std::vector<Tap> taps);

  // Where the owned points will be, in rows of the same length.
  Index result() const { return result_; }

  // For after the queue has finished.
  void deliver_samples() const;

 private:
  Index steps_;
  std::vector<Tap> taps_;
  Index result_ = 0;
  device::Fetched samples_;
};

}  // namespace scree::wave
