// Host tasks run on the thread that waits for them: in a session with no CPU worker, or when they are so
// short that waking a worker would take longer.
#include <starpu.h>

#include <atomic>
#include <memory>

#include "scree/runtime/simulator.hpp"
#include "scree/runtime/stopwatch.hpp"
#include "scree/runtime/task_tally.hpp"

namespace scree::runtime {

// Beside workers, it acquires its handles, which orders it with their tasks and with transfers between ranks.
struct HostTask {
  TaskGroup* group;
  Task task;
  std::vector<starpu_data_handle_t> acquired;
  std::atomic<std::size_t> awaited;

  void arrive() noexcept {
    if (--awaited > 0) return;
    const std::shared_ptr<TaskGroup::Tally> tally = group->tally_;
    const bool may_sleep = !group->on_caller_;
    {
      const std::lock_guard lock(tally->mutex);
      tally->ready_host_tasks.push_back(this);
    }
    if (may_sleep) tally->wake.post();
  }

  void run() const noexcept {
    group->guard([this] {
      std::vector<RawView> views;
      views.reserve(task.accesses.size());
      for (const auto& [handle, mode] : task.accesses) {
        views.push_back(handle->home());
        group->note_at_home(*handle, mode);
      }
      task.body(views, 0);
      charge(task.simulated.skipped_seconds.value_or(0));
    });
    for (const Uncharged uncharged; starpu_data_handle_t handle : acquired) starpu_data_release(handle);
    if (task.then) group->guard(task.then);
  }
};

void TaskGroup::submit_host_task(Task task) {
  std::vector<starpu_data_handle_t> handles(on_caller_ ? 0 : task.accesses.size());
  for (std::size_t i = 0; i < handles.size(); ++i)
    handles[i] = static_cast<starpu_data_handle_t>(task.accesses[i].handle->get());
  auto* host_task = new HostTask{this, std::move(task), handles, handles.size() + 1};
  admit();
  const auto arrive = [](void* argument) {
    const Charged charged;
    static_cast<HostTask*>(argument)->arrive();
  };
  for (std::size_t i = 0; i < handles.size(); ++i) {
    const Uncharged uncharged;
    starpu_data_acquire_cb(handles[i], host_task->task.accesses[i].mode == Mode::read ? STARPU_R : STARPU_RW,
                           arrive, host_task);
  }
  host_task->arrive();
}

void TaskGroup::work_until_at_most(Index tasks, const std::function<void()>& meanwhile) {
  constexpr double kIntervalSeconds = 0.1;
  const auto take_host_task = [this] {
    const std::lock_guard lock(tally_->mutex);
    std::deque<HostTask*>& ready = tally_->ready_host_tasks;
    std::unique_ptr<HostTask> first(ready.empty() ? nullptr : ready.front());
    if (first) ready.pop_front();
    return first;
  };
  tally_->wake_at = tasks;
  for (Stopwatch since_meanwhile; tally_->unfinished > tasks;) {
    if (std::unique_ptr<HostTask> host_task = take_host_task()) {
      host_task->run();
      host_task.reset();
      --tally_->unfinished;
    } else {
      tally_->wake.wait(kIntervalSeconds);
    }
    if (!meanwhile || since_meanwhile.seconds() < kIntervalSeconds) continue;
    guard(meanwhile);
    since_meanwhile = {};
  }
  tally_->wake_at = 0;
}

}  // namespace scree::runtime
