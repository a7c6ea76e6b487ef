// The tasks that only a CPU can do, in a session that has no CPU worker. The waiting thread does them.
#include <starpu.h>

#include <atomic>
#include <memory>

#include "scree/runtime/stopwatch.hpp"
#include "scree/runtime/tasks.hpp"

namespace scree::runtime {

// It takes its handles' turns as a task would, so that it is ordered with the transfers between ranks.
struct Chore {
  TaskGroup* group;
  Task task;
  std::atomic<std::size_t> awaited;

  static void arrive(void* argument) noexcept {
    auto* self = static_cast<Chore*>(argument);
    if (--self->awaited > 0) return;
    TaskGroup& group = *self->group;
    const std::lock_guard lock(group.mutex_);
    group.ready_chores_.push_back(self);
    group.drained_.notify_all();
  }

  void run() const noexcept {
    group->guard([this] {
      std::vector<RawView> views;
      views.reserve(task.accesses.size());
      for (const Access& access : task.accesses) views.push_back(access.handle->home());
      task.body(views, 0);
    });
    for (const Access& access : task.accesses)
      starpu_data_release(static_cast<starpu_data_handle_t>(access.handle->get()));
    if (task.then) group->guard(task.then);
  }
};

void TaskGroup::submit_chore(Task task) {
  const std::size_t handles = task.accesses.size();
  auto* chore = new Chore{this, std::move(task), handles + 1};
  admit();
  for (const Access& access : chore->task.accesses) {
    starpu_data_acquire_cb(static_cast<starpu_data_handle_t>(access.handle->get()),
                           access.mode == Mode::read ? STARPU_R : STARPU_RW, Chore::arrive, chore);
  }
  Chore::arrive(chore);
}

void TaskGroup::work_until_at_most(Index tasks, const std::function<void()>& meanwhile) {
  std::unique_lock lock(mutex_);
  notify_at_ = tasks;
  for (Stopwatch since_meanwhile; unfinished_ > tasks; lock.lock()) {
    drained_.wait_for(lock, std::chrono::milliseconds(100),
                      [&] { return unfinished_ <= tasks || !ready_chores_.empty(); });
    std::unique_ptr<Chore> chore(ready_chores_.empty() ? nullptr : ready_chores_.front());
    if (chore) ready_chores_.pop_front();
    lock.unlock();
    if (chore) {
      chore->run();
      chore.reset();
      retire();
    }
    if (!meanwhile || since_meanwhile.seconds() < 0.1) continue;
    guard(meanwhile);
    since_meanwhile = {};
  }
  notify_at_ = 0;
}

}  // namespace scree::runtime
