// Host tasks run on the thread that waits for them: in a session with no CPU worker, or when they are so
// short that waking a worker would take longer.
#include <starpu.h>

#include <atomic>
#include <memory>

#include "scree/runtime/stopwatch.hpp"
#include "scree/runtime/tasks.hpp"

namespace scree::runtime {

// Beside workers, it acquires its handles, which orders it with their tasks and with transfers between ranks.
struct HostTask {
  TaskGroup* group;
  Task task;
  std::vector<starpu_data_handle_t> acquired;
  std::atomic<std::size_t> awaited;

  static void arrive(void* argument) noexcept {
    auto* self = static_cast<HostTask*>(argument);
    if (--self->awaited > 0) return;
    TaskGroup& group = *self->group;
    const std::lock_guard lock(group.mutex_);
    group.ready_host_tasks_.push_back(self);
    group.drained_.notify_all();
  }

  void run() const noexcept {
    group->guard([this] {
      std::vector<RawView> views;
      views.reserve(task.accesses.size());
      for (const Access& access : task.accesses) views.push_back(access.handle->home());
      task.body(views, 0);
    });
    for (starpu_data_handle_t handle : acquired) starpu_data_release(handle);
    if (task.then) group->guard(task.then);
  }
};

void TaskGroup::submit_host_task(Task task) {
  std::vector<starpu_data_handle_t> handles(on_caller_ ? 0 : task.accesses.size());
  for (std::size_t i = 0; i < handles.size(); ++i)
    handles[i] = static_cast<starpu_data_handle_t>(task.accesses[i].handle->get());
  auto* host_task = new HostTask{this, std::move(task), handles, handles.size() + 1};
  admit();
  for (std::size_t i = 0; i < handles.size(); ++i) {
    starpu_data_acquire_cb(handles[i], host_task->task.accesses[i].mode == Mode::read ? STARPU_R : STARPU_RW,
                           HostTask::arrive, host_task);
  }
  HostTask::arrive(host_task);
}

void TaskGroup::work_until_at_most(Index tasks, const std::function<void()>& meanwhile) {
  std::unique_lock lock(mutex_);
  notify_at_ = tasks;
  for (Stopwatch since_meanwhile; unfinished_ > tasks; lock.lock()) {
    drained_.wait_for(lock, std::chrono::milliseconds(100),
                      [&] { return unfinished_ <= tasks || !ready_host_tasks_.empty(); });
    std::unique_ptr<HostTask> host_task(ready_host_tasks_.empty() ? nullptr : ready_host_tasks_.front());
    if (host_task) ready_host_tasks_.pop_front();
    lock.unlock();
    if (host_task) {
      host_task->run();
      host_task.reset();
      retire();
    }
    if (!meanwhile || since_meanwhile.seconds() < 0.1) continue;
    guard(meanwhile);
    since_meanwhile = {};
  }
  notify_at_ = 0;
}

}  // namespace scree::runtime
