#pragma once

#include <functional>
#include <vector>

#include "scree/device/queue.hpp"

namespace scree::device {

// Empty in a build without OpenCL.
std::vector<Listed> opencl_devices();

// `context` is a cl_context and `device` a cl_device_id. `current` gives the cl_command_queue to use at each
// call.
std::unique_ptr<Queue> make_opencl_queue(void* context, void* device, std::function<void*()> current);

}  // namespace scree::device
