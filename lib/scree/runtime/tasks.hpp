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

  // Roughly what StarPU spends on each one.
  static constexpr Index kOverheadBytes = 5120;

  void* get() const;
  RawView home() const { return home_; }

  // These two are for when no task is using it.
  // Brings the memory at home up to date. An accelerator keeps its copy.
  void copy_home() const;
  // An accelerator's worker that has the cells, if home does not.
  std::optional<Index> worker_with_newer_copy() const;

 private:
  struct Unregister {
    void operator()(void* handle) const;
  };
  mutable std::unique_ptr<void, Unregister> handle_;
  RawView home_;
};

enum class Mode { read, write, read_write };

struct Access {
  const Handle* handle;
  Mode mode;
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
  explicit TaskGroup(Session& session, bool on_caller = false);
  TaskGroup(const TaskGroup&) = delete;
  TaskGroup& operator=(const TaskGroup&) = delete;
  ~TaskGroup();

  void submit(Codelet& codelet, Task task);

  // Each takes its place among the tasks that use the handle, and is waited for like one.
  void send(Transfer transfer);
  void receive(Transfer transfer);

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
  void report(const Transfer& transfer, bool is_send) const;
  void submit_host_task(Task task);
  void work_until_at_most(Index tasks, const std::function<void()>& meanwhile = {});

  Session& session_;
  const bool on_caller_;
  const bool has_cpu_;
  const Index conversation_;
  std::deque<HostTask*> ready_host_tasks_;
  std::mutex mutex_;
  std::condition_variable drained_;
  Index unfinished_ = 0;
  Index notify_at_ = 0;
  std::exception_ptr failure_;
};

}  // namespace scree::runtime
