// Queues the kernel launches that advance a wave tile on a device.
#pragma once

#include <vector>

#include "codelets/wave/tile.hpp"
#include "scree/device/queue.hpp"

namespace scree::wave {

const device::Program& program_for(const Weights& weights);
Index device_workspace_bytes(Extent padded, Index steps, Index taps);

// The padded tile must be at the start of the workspace, with no gaps between its rows.
class DeviceSteps {
 public:
  DeviceSteps(device::Queue& queue, const Weights& weights, Extent padded, Rect owned, Index steps,
              std::vector<Tap> taps);

  // The byte offset in the workspace of the padded tile after the last launch. Only its owned points are
  // valid.
  Index result() const { return result_; }

  // Copies the samples to each tap's array. Call this only after the queue has finished.
  void deliver_samples() const;

 private:
  Index steps_;
  std::vector<Tap> taps_;
  Index result_ = 0;
  device::Fetched samples_;
};

}  // namespace scree::wave
