// StarPU, started and stopped.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "scree/device/queue.hpp"
#include "scree/runtime/devices.hpp"
#include "scree/runtime/machine.hpp"
#include "scree/runtime/ranks.hpp"
#include "scree/runtime/task_listener.hpp"

namespace scree::runtime {

class Codelet;
class NumaNodes;

struct SessionOptions {
  std::optional<Index> workers =
      {};  // on the CPU; else STARPU_NCPU, else one for each core that drives no device
  std::optional<std::string> scheduler =
      {};                               // else STARPU_SCHED, else dmda with accelerators and lws without
  std::optional<Devices> devices = {};  // see choose_devices
  bool accelerators_only = false;
  // With several, as from `Ranks::world()`, they share every job. Make its grids with the same ranks.
  Ranks ranks = {};
  bool starpu_mpi_is_running = false;  // the program has started it, which StarPU can't be asked
  // Under the simulator only: the job is dense and nobody wants its result. See Session::skips_kernels.
  bool times_only = false;
};

// What a codelet can run on, beside one CPU core.
struct Implementations {
  bool accelerators = false;
  bool teams = false;
  bool drivers =
      false;  // it has no handles, so the threads that drive accelerators can run it on their cores
};

struct TaskCounts {
  Index cpu = 0;
  Index opencl = 0;
  Index cuda = 0;
  Index by_teams = 0;  // of those on the CPU
};

// What this rank has done.
struct Effort {
  std::atomic<double> updates = 0;  // each tile task's cells, times its steps up to the last that changed one
  std::atomic<Index> messages = 0;  // sent from the task graph
  std::atomic<Index> message_bytes = 0;
  std::atomic<Index> conversations = 0;  // task groups that sent any
  // For the listeners.
  std::atomic<Index> phases = 0;  // task groups
  std::atomic<Index> next_id = 1;
  std::atomic<Index> level = 0;  // see io::TaskDetails
};

// See Session::interrupt_on.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("Interrupted.") {}
};

std::vector<std::string> scheduler_names();
std::string starpu_version();

// The workers sleep unless a TaskGroup exists. One at a time in a process. If the program has started
// StarPU itself, that one is used as it is, and must outlast this. StarPU looks for OpenCL devices only once
// in a process, so if the first session does without them, so must the rest.
class Session {
 public:
  // Throws InputError for an unknown scheduler, a bad number of workers or an absent device.
  explicit Session(const SessionOptions& options = {});
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  const Ranks& ranks() const;
  bool owns_starpu() const;
  const Machine& machine() const;
  Devices devices() const;
  Index workers() const;  // of all kinds; they are numbered from 0
  Index cpu_workers() const;
  Index all_workers() const;  // on all ranks
  bool has_accelerators() const { return workers() > cpu_workers(); }
  bool forms_teams() const;

  // How many equal parts a job should have. CPUs beside accelerators need more, to share them by speed.
  Index shares() const { return has_accelerators() && cpu_workers() > 0 ? 4 * all_workers() : all_workers(); }

  const std::string& scheduler() const;  // as it was asked for
  const std::string& policy() const;     // that runs: dmda for heft
  // Whether the user has named one. It then places every task that a core and an accelerator both suit.
  bool scheduler_was_chosen() const;
  // The simulator charges measured times, and runs no kernel. A grid then holds only the first cell of each
  // block, which stands for all, and every tile stays active.
  bool skips_kernels() const;

  const NumaNodes& numa() const;
  Index accelerator_bytes() const;       // the memory of the smallest
  double accelerator_bandwidth() const;  // bytes a second, to the slowest
  double latency() const;                // seconds for a message between ranks
  // Figures of this machine, which are taken only once in a session.
  const std::vector<double>& measurement(const std::string& key,
                                         const std::function<std::vector<double>()>& measure) const;

  TaskCounts tasks_run() const;
  Effort& effort() const;
  Index bytes_moved() const;  // to, from and between accelerators, reports aside

  // While no task runs. Returns whether any accelerator can run the program, and keeps its tasks from the
  // rest; but if they were asked for and none can, throws InputError.
  bool prepare(const device::Program& program, Index workspace_bytes, Index data_bytes) const;

  // A sentence for the user, if this build of StarPU gave fewer workers than were wanted.
  std::optional<std::string> worker_cap_notice() const;
  // That, and one for each device that has been left out so far. Later ones come last.
  std::vector<std::string> notices() const;

  // While no task runs. Once any thread has set the flag, no more tasks start, and the call under way throws
  // Interrupted; grids that it was advancing are left between steps. Null stands for no flag. Several ranks
  // could not agree on the moment, so they ignore it.
  void interrupt_on(const std::atomic<bool>* flag);
  // For a task that takes long. Throws Interrupted.
  void check_not_interrupted() const;

  // While no task runs. StarPU profiles the tasks only while there is a listener.
  void add_listener(TaskListener& listener);
  void remove_listener(TaskListener& listener);
  const std::vector<TaskListener*>& listeners() const;
  WorkerName worker_name(Index worker) const;
  unsigned memory_of(Index worker) const;  // 0 is the host's
  std::string_view memory_name(unsigned memory) const;
  static double now();  // seconds

  // The codelet of that name, with its performance model. It lives as long as the session.
  Codelet& codelet(const std::string& name, Implementations implementations = {}) const;

  // While this lasts, each rank works as if it were the only one. Every rank must make it.
  class Alone {
   public:
    explicit Alone(Session& session);
    Alone(const Alone&) = delete;
    Alone& operator=(const Alone&) = delete;
    ~Alone();

   private:
    Session& session_;
  };
  // Whether a job ends sooner that way. It takes a core that long, and if shared, waits for that many
  // messages in turn. Ranks on one host share every job, since alone they would take each other's cores.
  bool is_faster_alone(double core_seconds, double messages) const;

  // For programs written against 0.2.0.
  void add_witness(TaskListener& listener) { add_listener(listener); }
  void remove_witness(TaskListener& listener) { remove_listener(listener); }
  const std::vector<TaskListener*>& witnesses() const { return listeners(); }

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace scree::runtime
