// Private to the runtime: the queue of each of StarPU's OpenCL and CUDA workers.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "scree/device/queue.hpp"

namespace scree::runtime {

// Lives while StarPU runs.
class Accelerators {
 public:
  Accelerators();

  Index count() const { return std::ssize(queues_); }
  device::Queue& queue_of(int worker) const { return *queues_.at(worker); }

  Index least_memory() const;
  double least_bandwidth() const;  // bytes a second

  // Finds those that can run the program, with room for `data_bytes` beside the workspace. Returns a sentence
  // for each that can't.
  std::vector<std::string> prepare(const device::Program& program, Index workspace_bytes, Index data_bytes);

  // Since the last `prepare`: a bit for each worker, as StarPU takes it, or none if all are fit.
  std::span<std::uint32_t> fit_workers() const { return fit_workers_; }

 private:
  std::set<const device::Program*> built_;
  mutable std::vector<std::uint32_t> fit_workers_;
  std::map<int, std::unique_ptr<device::Queue>> queues_;  // null for a simulated GPU
};

}  // namespace scree::runtime
