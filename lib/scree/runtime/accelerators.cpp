#include "scree/runtime/accelerators.hpp"

#include <fmt/format.h>
#include <starpu.h>

#include <cmath>

#include "scree/device/cuda.hpp"
#include "scree/device/opencl.hpp"
#include "scree/runtime/limits.hpp"
#include "scree/runtime/simulator.hpp"

namespace scree::runtime {
namespace {

constexpr Index kCompilerBytes = Index{256} << 20;

std::unique_ptr<device::Queue> queue_for([[maybe_unused]] int worker) {
#ifdef SCREE_OPENCL
  if (starpu_worker_get_type(worker) == STARPU_OPENCL_WORKER) {
    cl_context context = nullptr;
    cl_device_id id = nullptr;
    starpu_opencl_get_context(starpu_worker_get_devid(worker), &context);
    starpu_opencl_get_device(starpu_worker_get_devid(worker), &id);
    return device::make_opencl_queue(context, id, [] {
      cl_command_queue queue = nullptr;
      starpu_opencl_get_current_queue(&queue);
      return queue;
    });
  }
#endif
#ifdef SCREE_CUDA
  if (starpu_worker_get_type(worker) == STARPU_CUDA_WORKER) {
    return device::make_cuda_queue(starpu_worker_get_devid(worker), starpu_cuda_get_local_stream);
  }
#endif
  return nullptr;
}

}  // namespace

Accelerators::Accelerators() {
  for (int worker = 0; worker < static_cast<int>(starpu_worker_get_count()); ++worker) {
    auto queue = queue_for(worker);
    if (queue || (is_simulated() && starpu_worker_get_type(worker) == STARPU_CUDA_WORKER))
      queues_.emplace(worker, std::move(queue));
  }
}

Index Accelerators::least_memory() const {
  Index least = INT64_MAX;
  for (const auto& [worker, queue] : queues_) {
    if (const Index total = starpu_memory_get_total(starpu_worker_get_memory_node(worker)); total > 0)
      least = std::min(least, total);
  }
  return least;
}

double Accelerators::least_bandwidth() const {
  double least = HUGE_VAL;
  for (const auto& [worker, queue] : queues_) {
    const double rate =
        1e6 * starpu_transfer_bandwidth(STARPU_MAIN_RAM, starpu_worker_get_memory_node(worker));
    if (rate > 0) least = std::min(least, rate);
  }
  return least;
}

std::vector<std::string> Accelerators::prepare(const device::Program& program, Index workspace_bytes,
                                               Index data_bytes) {
  constexpr int kBits = 32;
  // A driver may run a linker, and aborts if it can't, or if its compiler runs out of memory.
  if (count() > 0 && !is_simulated() && built_.insert(&program).second) require_threads(1, kCompilerBytes);
  std::vector<std::string> faults;
  constexpr int kWorkersAndTeams = 4 * STARPU_NMAXWORKERS;
  fit_workers_.assign(divide_up(kWorkersAndTeams, kBits), UINT32_MAX);
  for (const auto& [worker, queue] : queues_) {
    try {
      const Index total = starpu_memory_get_total(starpu_worker_get_memory_node(worker));
      if (total > 0 && workspace_bytes + data_bytes > total) {
        throw device::Unfit(fmt::format("A tile needs {} MiB, but the {} has {} MiB; use smaller tiles.",
                                        divide_up(workspace_bytes + data_bytes, 1 << 20),
                                        queue ? queue->name() : "simulated GPU", total >> 20));
      }
      if (queue) queue->prepare(program, workspace_bytes);
    } catch (const device::Unfit& unfit) {
      faults.emplace_back(unfit.what());
      fit_workers_[worker / kBits] &= ~(1U << worker % kBits);
    }
  }
  if (faults.empty()) fit_workers_.clear();
  return faults;
}

}  // namespace scree::runtime
