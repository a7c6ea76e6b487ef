// Private to the runtime: a StarPU codelet with its performance model, and what its tasks carry.
#pragma once

#include <starpu.h>

#include <atomic>
#include <map>
#include <string>

#include "scree/runtime/accelerators.hpp"
#include "scree/runtime/tasks.hpp"

namespace scree::runtime {

// StarPU keeps pointers into it until shutdown, when it saves the model.
class Codelet {
 public:
  Codelet(const std::string& name, Implementations implementations, const Accelerators& queues);
  Codelet(const Codelet&) = delete;
  Codelet& operator=(const Codelet&) = delete;
  ~Codelet() = default;

  starpu_codelet* get() { return &codelet_; }
  // Keeps the task from the workers that can't or may not run it.
  void confine(starpu_task& raw, const Task& task, const Session& session);
  std::string_view name() const { return std::string_view(symbol_).substr(symbol_.find('_') + 1); }

  const Implementations has;
  const Accelerators& accelerators;
  std::atomic<Index> cpu_tasks = 0;
  std::atomic<Index> opencl_tasks = 0;
  std::atomic<Index> cuda_tasks = 0;
  std::atomic<Index> team_tasks = 0;
  // StarPU learns no times under the simulator, so they are learnt here: their sum and count by footprint.
  std::map<std::vector<Index>, std::pair<double, double>> simulated_times;

 private:
  std::atomic<unsigned> turn_ = 0;
  std::string symbol_;
  starpu_perfmodel model_{};
  starpu_codelet codelet_{};
};

// From a task's submission to its callback.
struct Submitted {
  TaskGroup* group;
  Codelet* codelet;
  Task task;
  Index first_worker = 0;  // of a team
  // For the listeners.
  Index id = 0;
  double expected = 0;  // seconds, by the model, if the scheduler did not ask it
  std::vector<Index> after = {};
  std::vector<CopyRecord> copies = {};

  // These keep the records. `note_submitted` and `note_started` are called in the order of the task graph.
  void note_submitted();
  void note_started();
  void report() const noexcept;

  // StarPU calls these with a Submitted.
  static void run(void** buffers, void* argument) noexcept;
  template <bool kOpenCl>
  static void run_on_device(void** buffers, void* argument) noexcept;
  static void run_for_simulated_gpu(void* argument) noexcept;
  static void finish(void* argument) noexcept;
};

}  // namespace scree::runtime
