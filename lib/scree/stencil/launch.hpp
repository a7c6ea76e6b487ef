// A rule's steps on an accelerator. The padded tile starts as dense rows at the front of the workspace.
#pragma once

#include "scree/stencil/form.hpp"

namespace scree::stencil::detail {

Index device_workspace_bytes(const Form& form, Extent padded);

class DeviceSteps {
 public:
  // Enqueues them. `owned` is what must be right at the end.
  DeviceSteps(device::Queue& queue, const Form& form, Extent padded, Rect owned, Index steps);

  Index result() const { return result_; }  // where in the workspace the padded tile will start
  // Once the device is done: the last step, from 1, that changed `owned`. Throws InputError.
  Index last_change() const;

 private:
  Index result_ = 0;
  device::Fetched report_;
};

}  // namespace scree::stencil::detail
