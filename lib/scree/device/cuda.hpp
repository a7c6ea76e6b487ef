#pragma once

#include <functional>
#include <vector>

#include "scree/device/queue.hpp"

namespace scree::device {

// Empty in a build without CUDA.
std::vector<Listed> cuda_devices();

// `current` gives the cudaStream_t to use at each call.
std::unique_ptr<Queue> make_cuda_queue(int device, std::function<void*()> current);

}  // namespace scree::device
