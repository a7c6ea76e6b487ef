// A rule's steps on an accelerator. The padded tile starts as dense rows at the front of the workspace.
#pragma once

#include "scree/stencil/tile_steps.hpp"

namespace scree::stencil::detail {

// For a padded tile of that size, and that many steps, or less.
Index device_workspace_bytes(const Form& form, const TileSteps& most);
// Where in the workspace its read-only cells must lie, as dense rows.
Index read_only_offset(const Form& form, Triple padded);

class DeviceSteps {
 public:
  // Enqueues them. The form, the probes and their samples must last until `finish`.
  DeviceSteps(device::Queue& queue, const Form& form, const TileSteps& steps);

  Index result() const { return result_; }  // where in the workspace the padded tile will start
  // Once the device is done. Writes the samples. Throws InputError.
  StepsDone finish() const;

 private:
  const Form& form_;
  TileSteps steps_;
  std::vector<Point> probes_;
  Index result_ = 0;
  device::Fetched report_;
  device::Fetched samples_;
  device::Fetched sums_;
};

}  // namespace scree::stencil::detail
