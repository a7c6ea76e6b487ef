// Private to the runtime: the queue of each of StarPU's OpenCL and CUDA workers.
#pragma once

#include <map>

#include "scree/device/queue.hpp"

namespace scree::runtime {

// Lives while StarPU runs.
class Accelerators {
 public:
  Accelerators();

  Index count() const { return std::ssize(queues_); }
  device::Queue& queue_of(int worker) const { return *queues_.at(worker); }

  // Throws device::Unfit unless every one can run the program, with room for `data_bytes` beside the
  // workspace.
  void prepare(const device::Program& program, Index workspace_bytes, Index data_bytes) const;

  // What StarPU has moved between memories since the last call.
  static Index take_bytes_moved();

 private:
  std::map<int, std::unique_ptr<device::Queue>> queues_;
};

}  // namespace scree::runtime
