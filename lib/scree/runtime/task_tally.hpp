// Private to the runtime: how many of a group's tasks are unfinished, and the thread that waits for them.
#pragma once

#include <atomic>
#include <deque>
#include <exception>
#include <mutex>

#include "scree/runtime/semaphore.hpp"
#include "scree/runtime/tasks.hpp"

namespace scree::runtime {

// The last task shares it, since the group may be gone as soon as the count is zero.
struct TaskGroup::Tally {
  std::atomic<Index> unfinished = 0;
  std::atomic<Index> wake_at = 0;
  std::atomic<bool> has_failed = false;
  Semaphore wake;

  std::mutex mutex;  // guards the two below
  std::deque<HostTask*> ready_host_tasks;
  std::exception_ptr failure;
};

}  // namespace scree::runtime
