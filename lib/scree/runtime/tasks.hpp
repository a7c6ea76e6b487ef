// Data handles, and tasks that StarPU orders by how they use them.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "scree/geometry/view.hpp"
#include "scree/runtime/session.hpp"

namespace scree::runtime {

// Lends a block of memory to StarPU, from the first task that uses it. Destroying it waits for its tasks and
// brings the data home, so a TaskGroup must keep the workers awake then.
class Handle {
 public:
  Handle() = default;
  explicit Handle(RawView cells);
  // For FxT's files: what the cells are, and their tile's place among the tiles.
  struct Label {
    const char* name = nullptr;
    Index column = 0;
    Index row = 0;
  };
  Handle(RawView cells, const Label& label);

  // Roughly what StarPU spends on each one.
  static constexpr Index kOverheadBytes = 5120;

  // Registers it if need be, which one thread must do before several use it.
  void* get() const;
  bool is_registered() const { return handle_ != nullptr; }
  RawView home() const { return home_; }

  // These three are for when no task is using it.
  // Starts what `copy_home` waits for.
  void fetch_home() const;
  // Brings the memory at home up to date. An accelerator keeps its copy.
  void copy_home() const;
  // An accelerator's worker that has the cells, if home does not.
  std::optional<Index> worker_with_newer_copy() const;

  // Kept only while there is a listener, and once it is registered.
  struct History {
    std::atomic<Index> writer = 0;            // the id of the task or receipt that was submitted last
    std::atomic<std::uint64_t> memories = 1;  // a bit for each that has the cells; the host's is the first
    std::atomic<unsigned> written_in = 0;
  };
  History& history() const { return *history_; }

 private:
  struct Unregister {
    void operator()(void* handle) const;
  };
  mutable std::unique_ptr<void, Unregister> handle_;
  mutable std::unique_ptr<History> history_;
  RawView home_;
  Label label_;
};

// Keeps memory where CUDA can copy it at full speed, and while other work goes on. A handle must lie wholly
// inside or outside it. Without a CUDA worker, it does nothing.
class Pinned {
 public:
  explicit Pinned(std::span<std::byte> memory);
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  ~Pinned();

 private:
  std::span<std::byte> memory_;
};

enum class Mode { read, write, read_write };

struct Access {
  const Handle* handle;
  Mode mode;
};

// Only the simulator reads this.
struct SimulatedCost {
  double core_seconds = 0;  // of its updates at a core's full rate, from which a GPU's follow
  Index sites = 0;          // in its tile
  std::optional<double> skipped_seconds = {};  // of work on a core that its body leaves out
};

struct Task {
  std::vector<Access> accesses;
  // Tasks of one codelet with the same footprint share an entry of its performance model.
  std::vector<Index> footprint;
  // Gets a view for each access, and the number of its worker.
  std::function<void(std::span<const RawView>, Index)> body;
  // Optional. Runs on the worker afterwards, and may submit more tasks.
  std::function<void()> then;

  // For a codelet that has these implementations. The first only enqueues, and `then` follows once the device
  // is done. The second gets the numbers of the team's workers, when there are several.
  std::function<void(std::span<const device::View>, device::Queue&)> device_body = {};
  std::function<void(std::span<const RawView>, std::span<const Index>)> team_body = {};

  // For the listeners.
  Rect tile = {};
  Index round = -1;

  std::optional<Index> worker = {};  // else the scheduler chooses
  Placement placement = Placement::anywhere;
  std::optional<Index> numa_node = {};  // whose workers take it, if it is for the CPU alone
  Index priority = 0;                   // the higher, the sooner
  // For the listeners, and for FxT.
  Extent grid = {};
  double work = 0;  // cell updates

  SimulatedCost simulated = {};
};

// A handle's cells, on their way to or from another rank. A send and its receipt have one tag.
struct Transfer {
  const Handle* handle = nullptr;
  Index peer = 0;
  Index tag = 0;
  Index round = -1;  // for the listeners
  // Optional. Runs once it is done, on any thread, and perhaps before the call that asked for it returns.
  std::function<void()> then = {};
};

struct HostTask;

// Keeps the workers awake, and waits for the tasks submitted through it. The first exception from one of
// them cancels the rest and comes out of `wait`. In a session with no CPU worker, the waiting thread does the
// tasks that only a CPU can.
class TaskGroup {
 public:
  // For jobs that take less time than waking the workers: with `on_caller`, `wait` runs the tasks itself, in
  // the order of their submission. Their data must all be at home.
  explicit TaskGroup(const Session& session, bool on_caller = false);
  TaskGroup(const TaskGroup&) = delete;
  TaskGroup& operator=(const TaskGroup&) = delete;
  ~TaskGroup();

  void submit(Codelet& codelet, Task task);

  // Each takes its place among the tasks that use the handle, and is waited for like one.
  void send(Transfer transfer);
  void receive(Transfer transfer);

  // Handle::copy_home for all at once, while no task is using them.
  void copy_home(std::span<const Handle* const> handles) const;

  // Calls `meanwhile` about ten times a second. However it ends, no task is left running.
  void wait(const std::function<void()>& meanwhile = {});

  // For a submitter outside the tasks, to bound those in flight.
  void wait_for_fewer_than(Index tasks);

  // Runs `action`, and treats an exception from it as a task's. Does nothing after one.
  void guard(const std::function<void()>& action) noexcept;

 private:
  friend struct Submitted;
  friend struct Posted;
  friend struct HostTask;
  void admit();
  void retire() noexcept;
  void report(const Transfer& transfer, bool is_send, Index id) const;
  // For the listeners: the host has used the handle, for which it has waited `since` then.
  void note_at_home(const Handle& handle, Mode mode, double since = 0) const;
  void submit_host_task(Task task);
  void work_until_at_most(Index tasks, const std::function<void()>& meanwhile = {});

  struct Tally;

  const Session& session_;
  const bool on_caller_;
  const bool has_cpu_;
  const Index conversation_;
  const Index phase_;
  const std::shared_ptr<Tally> tally_;
};

}  // namespace scree::runtime
