// Data handles, and tasks that StarPU orders by how they use them.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "scree/geometry/view.hpp"
#include "scree/runtime/session.hpp"

namespace scree::runtime {

// Lends a block of memory to StarPU. Destroying it waits for its tasks and brings the data home.
class Handle {
 public:
  Handle() = default;
  explicit Handle(RawView cells);

  // Roughly what StarPU spends on each one.
  static constexpr Index kOverheadBytes = 5120;

  void* get() const { return handle_.get(); }
  RawView home() const { return home_; }

 private:
  struct Unregister {
    void operator()(void* handle) const;
  };
  std::unique_ptr<void, Unregister> handle_;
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

  // For the witnesses.
  Rect tile = {};
  Index round = -1;
};

// A handle's cells, on their way to or from another rank. A send and its receipt have one tag.
struct Transfer {
  const Handle* handle = nullptr;
  Index peer = 0;
  Index tag = 0;
  Index round = -1;  // for the witnesses
  // Optional. Runs once it is done, on any thread, and perhaps before the call that asked for it returns.
  std::function<void()> then = {};
};

struct Chore;

// Keeps the workers awake, and waits for the tasks submitted through it. The first exception from one of
// them cancels the rest and comes out of `wait`. In a session with no CPU worker, the waiting thread does the
// tasks that only a CPU can.
class TaskGroup {
 public:
  explicit TaskGroup(Session& session);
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
  friend struct Chore;
  void admit();
  void retire() noexcept;
  void report(const Transfer& transfer, bool is_send) const;
  void submit_chore(Task task);
  void work_until_at_most(Index tasks, const std::function<void()>& meanwhile = {});

  Session& session_;
  const bool has_cpu_;
  const Index conversation_;
  std::deque<Chore*> ready_chores_;
  std::mutex mutex_;
  std::condition_variable drained_;
  Index unfinished_ = 0;
  Index notify_at_ = 0;
  std::exception_ptr failure_;
};

}  // namespace scree::runtime
