// Private to the runtime: a StarPU codelet with its performance model.
#pragma once

#include <starpu.h>

#include <atomic>
#include <string>

#include "scree/runtime/accelerators.hpp"
#include "scree/runtime/session.hpp"

namespace scree::runtime {

// StarPU keeps pointers into it until shutdown, when it saves the model.
class Codelet {
 public:
  Codelet(const std::string& name, Implementations implementations, const Accelerators& queues);
  Codelet(const Codelet&) = delete;
  Codelet& operator=(const Codelet&) = delete;
  ~Codelet() = default;

  starpu_codelet* get() { return &codelet_; }
  // Keeps the task from the workers that can't run it.
  void confine(starpu_task& task, const std::string& policy);
  std::string_view name() const { return std::string_view(symbol_).substr(symbol_.find('_') + 1); }

  const bool on_accelerators;
  const Accelerators& accelerators;
  std::atomic<Index> cpu_tasks = 0;
  std::atomic<Index> opencl_tasks = 0;
  std::atomic<Index> cuda_tasks = 0;
  std::atomic<Index> team_tasks = 0;

 private:
  std::atomic<unsigned> turn_ = 0;
  std::string symbol_;
  starpu_perfmodel model_{};
  starpu_codelet codelet_{};
};

}  // namespace scree::runtime
