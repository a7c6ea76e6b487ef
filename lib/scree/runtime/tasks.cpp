#include "scree/runtime/tasks.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <cstring>
#include <utility>

#include "scree/runtime/codelet.hpp"
#include "scree/runtime/limits.hpp"
#include "scree/runtime/simulator.hpp"
#include "scree/runtime/task_tally.hpp"

namespace scree::runtime {
namespace {

// For the simulator: what StarPU takes beyond its own simulated costs. Measured with StarPU 1.3.
constexpr double kSecondsToWake = 15e-6;
double seconds_to_submit_or_finish(const Task& task) {
  return 0.22e-6 * static_cast<double>(task.accesses.size());
}

starpu_data_access_mode to_starpu(Mode mode) {
  if (mode == Mode::read) return STARPU_R;
  return mode == Mode::write ? STARPU_W : STARPU_RW;
}

// StarPU frees these arrays with the task.
template <class Item>
Item* allocate_for_starpu(std::size_t count) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer
  auto* items = static_cast<Item*>(std::calloc(count, sizeof(Item)));
  if (items == nullptr) throw std::bad_alloc();
  return items;
}

// Policies with no negative priorities take the number for a kind of task.
int priority_within_range(Index priority) {
  const int least = starpu_sched_get_min_priority();
  return least < 0 ? static_cast<int>(std::clamp<Index>(priority, least + 1, starpu_sched_get_max_priority()))
                   : STARPU_DEFAULT_PRIO;
}

int submit_in_round(starpu_task* task, [[maybe_unused]] Index round) {
#ifdef STARPU_USE_FXT
  // StarPU keeps the iteration that FxT records in one place for all threads.
  if (round >= 0 && starpu_fxt_is_enabled() != 0) {
    static std::recursive_mutex mutex;
    const std::lock_guard lock(mutex);
    starpu_iteration_push(round);
    const int status = starpu_task_submit(task);
    starpu_iteration_pop();
    return status;
  }
#endif
  const Uncharged uncharged;
  return starpu_task_submit(task);
}

}  // namespace

void Submitted::finish(void* argument) noexcept {
  const Charged charged;
  std::unique_ptr<Submitted> self(static_cast<Submitted*>(argument));
  TaskGroup& group = *self->group;
  charge(seconds_to_submit_or_finish(self->task));
  if (!group.session_.listeners().empty()) self->report();
  if (self->task.then) group.guard(self->task.then);
  self.reset();
  group.retire();
}

TaskGroup::TaskGroup(const Session& session, bool on_caller)
    : session_(session),
      on_caller_(on_caller),
      has_cpu_(session.cpu_workers() > 0),
      conversation_(session.effort().conversations + 1),
      phase_(session.effort().phases++),
      tally_(std::make_shared<Tally>()) {
  if (!session.owns_starpu() || on_caller) return;
  charge(kSecondsToWake);
  const Uncharged uncharged;
  starpu_resume();
}

TaskGroup::~TaskGroup() {
  work_until_at_most(0);
  if (!session_.owns_starpu() || on_caller_) return;
  charge(kSecondsToWake);
  const Uncharged uncharged;
  starpu_pause();
}

void TaskGroup::submit(Codelet& codelet, Task task) {
  const bool needs_cpu = codelet.has.accelerators ? task.placement == Placement::cpu : !codelet.has.drivers;
  if (on_caller_ || (!has_cpu_ && needs_cpu)) return submit_host_task(std::move(task));
  require_headroom();
  auto submitted = std::make_unique<Submitted>(Submitted{this, &codelet, std::move(task)});
  const Task& own = submitted->task;
  // StarPU refuses to destroy a task that is set to destroy itself.
  const auto destroy = [](starpu_task* unsubmitted) {
    unsubmitted->destroy = 0;
    starpu_task_destroy(unsubmitted);
  };
  std::unique_ptr<starpu_task, decltype(destroy)> owner(starpu_task_create(), destroy);
  starpu_task* raw = owner.get();
  raw->cl = codelet.get();
  raw->cl_arg = raw->callback_arg = submitted.get();
  raw->callback_func = Submitted::finish;
#ifdef STARPU_SIMGRID
  if (codelet.has.accelerators) raw->epilogue_callback_func = Submitted::run_for_simulated_gpu;
  raw->epilogue_callback_arg = submitted.get();
#endif
  raw->flops = own.work;
  raw->nbuffers = static_cast<int>(own.accesses.size());
  // Even for a few: StarPU 1.4 notes where a team's buffers are in a copy of the task, which shares only
  // these arrays with it.
  if (!own.accesses.empty()) {
    raw->dyn_handles = allocate_for_starpu<starpu_data_handle_t>(own.accesses.size());
    raw->dyn_modes = allocate_for_starpu<starpu_data_access_mode>(own.accesses.size());
  }
  for (std::size_t i = 0; i < own.accesses.size(); ++i) {
    STARPU_TASK_SET_HANDLE(raw, static_cast<starpu_data_handle_t>(own.accesses[i].handle->get()), i);
    STARPU_TASK_SET_MODE(raw, to_starpu(own.accesses[i].mode), i);
  }
  codelet.confine(*raw, own, session_);
  if (!session_.listeners().empty()) submitted->note_submitted();
  charge(seconds_to_submit_or_finish(own));
  {
    const Uncharged uncharged;
    raw->priority = priority_within_range(own.priority);
  }
  admit();
  if (const int status = submit_in_round(raw, own.round); status != 0) {
    retire();
    throw std::runtime_error(fmt::format("StarPU refused a task: {}.", std::strerror(-status)));
  }
  // StarPU destroys the task, and `finish` what it carries.
  static_cast<void>(owner.release());
  static_cast<void>(submitted.release());
}

void TaskGroup::copy_home(std::span<const Handle* const> handles) const {
  const double began = Session::now();
  for (const Handle* handle : handles) handle->fetch_home();
  for (const Handle* handle : handles) {
    handle->copy_home();
    note_at_home(*handle, Mode::read, began);
  }
}

void TaskGroup::wait(const std::function<void()>& meanwhile) {
  work_until_at_most(0, meanwhile);
  if (!tally_->has_failed.exchange(false)) return;
  const std::lock_guard lock(tally_->mutex);
  std::rethrow_exception(std::exchange(tally_->failure, nullptr));
}

void TaskGroup::wait_for_fewer_than(Index tasks) {
  if (tally_->unfinished >= tasks) work_until_at_most(tasks / 2);  // so that we are not woken for every task
}

void TaskGroup::guard(const std::function<void()>& action) noexcept {
  try {
    if (tally_->has_failed) return;
    session_.check_not_interrupted();
    action();
  } catch (...) {
    const std::lock_guard lock(tally_->mutex);
    if (!tally_->failure) tally_->failure = std::current_exception();
    tally_->has_failed = true;
  }
}

void TaskGroup::admit() { ++tally_->unfinished; }

void TaskGroup::retire() noexcept {
  const std::shared_ptr<Tally> tally = tally_;
  if (--tally->unfinished == tally->wake_at) tally->wake.post();
}

}  // namespace scree::runtime
