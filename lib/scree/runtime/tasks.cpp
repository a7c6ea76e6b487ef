#include "scree/runtime/tasks.hpp"

#include <fmt/format.h>
#include <semaphore.h>

#include <climits>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "scree/runtime/codelet.hpp"
#include "scree/runtime/limits.hpp"

namespace scree::runtime {

namespace {

// NOLINTNEXTLINE(performance-no-int-to-ptr): StarPU holds addresses as integers
void* as_address(std::uintptr_t address) { return reinterpret_cast<void*>(address); }

std::vector<Index> current_team() {
  int size = 0;
  int* members = nullptr;
  starpu_combined_worker_get_description(starpu_combined_worker_get_id(), &size, &members);
  return {members, members + size};
}

}  // namespace

// What a StarPU task carries, from its submission to its callback.
struct Submitted {
  TaskGroup* group;
  Codelet* codelet;
  Task task;
  Index first_worker = 0;  // of a team

  // `view` makes one from a matrix's interface and its extent.
  template <class MakeView>
  auto views_of(void** buffers, const MakeView& view) const {
    std::vector<decltype(view(starpu_matrix_interface{}, Extent{}))> views;
    views.reserve(task.accesses.size());
    for (void* buffer : std::span(buffers, task.accesses.size())) {
      const auto& matrix = *static_cast<starpu_matrix_interface*>(buffer);
      views.push_back(view(matrix, Extent{static_cast<Index>(matrix.nx), static_cast<Index>(matrix.ny)}));
    }
    return views;
  }

  static void run(void** buffers, void* argument) noexcept {
    auto& self = *static_cast<Submitted*>(argument);
    // In a second session under a parallel scheduler, StarPU can run a sequential task on a whole team.
    if (starpu_combined_worker_get_rank() > 0) return;
    self.first_worker = starpu_worker_get_id();
    self.group->guard([&] {
      const auto views = self.views_of(buffers, [](const starpu_matrix_interface& matrix, Extent extent) {
        return RawView(as_address(matrix.ptr), extent, matrix.ld, matrix.elemsize);
      });
      if (self.task.team_body && starpu_combined_worker_get_size() > 1) {
        self.task.team_body(views, current_team());
        ++self.codelet->team_tasks;
      } else {
        self.task.body(views, starpu_worker_get_id());
      }
      ++self.codelet->cpu_tasks;
    });
  }

  template <bool OpenCl>
  static void run_on_device(void** buffers, void* argument) noexcept {
    auto& self = *static_cast<Submitted*>(argument);
    self.first_worker = starpu_worker_get_id();
    self.group->guard([&] {
      const auto views = self.views_of(buffers, [](const starpu_matrix_interface& matrix, Extent extent) {
        return device::View{as_address(OpenCl ? matrix.dev_handle : matrix.ptr),
                            static_cast<Index>(OpenCl ? matrix.offset : 0), extent,
                            static_cast<Index>(matrix.ld), static_cast<Index>(matrix.elemsize)};
      });
      device::Queue& queue = self.codelet->accelerators.queue_of(starpu_worker_get_id());
      self.task.device_body(views, queue);
      ++(OpenCl ? self.codelet->opencl_tasks : self.codelet->cuda_tasks);
    });
  }

  void report(const Session& session) const noexcept {
    starpu_profiling_task_info* profile = starpu_task_get_current()->profiling_info;
    if (profile == nullptr) return;
    const TaskRecord record{codelet->name(),
                            session.worker_name(first_worker),
                            starpu_timing_timespec_to_us(&profile->start_time) / 1e6,
                            starpu_timing_timespec_to_us(&profile->end_time) / 1e6,
                            task.tile,
                            task.round};
    for (TaskListener* listener : session.listeners()) listener->task_ran(record);
  }

  static void finish(void* argument) noexcept {
    std::unique_ptr<Submitted> self(static_cast<Submitted*>(argument));
    TaskGroup& group = *self->group;
    if (!group.session_.listeners().empty()) self->report(group.session_);
    if (self->task.then) group.guard(self->task.then);
    self.reset();
    group.retire();
  }

  static std::uint32_t footprint(starpu_task* task) {
    const std::vector<Index>& figures = static_cast<Submitted*>(task->cl_arg)->task.footprint;
    return starpu_hash_crc32c_be_n(figures.data(), figures.size() * sizeof(Index), 0);
  }
};

namespace {

starpu_data_access_mode to_starpu(Mode mode) {
  if (mode == Mode::read) return STARPU_R;
  return mode == Mode::write ? STARPU_W : STARPU_RW;
}

bool is_valid_on(starpu_data_handle_t handle, unsigned node) {
  int is_valid = 0;
  starpu_data_query_status(handle, node, nullptr, &is_valid, nullptr);
  return is_valid != 0;
}

// StarPU's own blocking calls spin meanwhile, on a core that the device's worker may need.
void bring_home(starpu_data_handle_t handle) {
  if (starpu_memory_nodes_get_count() == 1 || is_valid_on(handle, STARPU_MAIN_RAM)) return;
  sem_t arrived;
  sem_init(&arrived, 0, 0);
  starpu_data_acquire_cb(
      handle, STARPU_R, [](void* semaphore) { sem_post(static_cast<sem_t*>(semaphore)); }, &arrived);
  while (sem_wait(&arrived) != 0) continue;
  sem_destroy(&arrived);
  starpu_data_release(handle);
}

// StarPU frees these arrays with the task.
template <class Item>
Item* allocate_for_starpu(std::size_t count) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer
  auto* items = static_cast<Item*>(std::calloc(count, sizeof(Item)));
  if (items == nullptr) throw std::bad_alloc();
  return items;
}

}  // namespace

Codelet::Codelet(const std::string& name, Implementations implementations, const Accelerators& queues)
    : on_accelerators(implementations.accelerators), accelerators(queues), symbol_("scree_" + name) {
  model_.type = STARPU_HISTORY_BASED;
  model_.symbol = symbol_.c_str();
  model_.footprint = Submitted::footprint;
  starpu_codelet_init(&codelet_);
  codelet_.name = symbol_.c_str();
  codelet_.model = &model_;
  codelet_.nbuffers = STARPU_VARIABLE_NBUFFERS;
  codelet_.cpu_funcs[0] = Submitted::run;
  if (implementations.teams) {
    codelet_.type = STARPU_FORKJOIN;
    codelet_.max_parallelism = INT_MAX;
  }
  if (implementations.accelerators) {
    codelet_.opencl_funcs[0] = Submitted::run_on_device<true>;
    codelet_.opencl_flags[0] = STARPU_OPENCL_ASYNC;
    codelet_.cuda_funcs[0] = Submitted::run_on_device<false>;
    codelet_.cuda_flags[0] = STARPU_CUDA_ASYNC;
  }
}

void Codelet::confine(starpu_task& task, const std::string& policy) {
  const std::span<std::uint32_t> fit =
      on_accelerators ? accelerators.fit_workers() : std::span<std::uint32_t>();
  if (fit.empty() && (on_accelerators || accelerators.count() == 0)) return;
  task.workerids = fit.data();
  task.workerids_len = fit.size();
  // This policy aborts on a task that some of the workers can't run, so they take such tasks in turn.
  if (policy != "heteroprio") return;
  const auto can_run = [&](unsigned worker) {
    return on_accelerators ? (fit[worker / 32] >> worker % 32 & 1) != 0
                           : starpu_worker_get_type(static_cast<int>(worker)) == STARPU_CPU_WORKER;
  };
  task.execute_on_a_specific_worker = 1;
  do {
    task.workerid = turn_++ % starpu_worker_get_count();
  } while (!can_run(task.workerid));
}

Handle::Handle(RawView cells) : home_(cells) {
  if (std::max(cells.pitch(), cells.height()) > Index{UINT32_MAX}) {
    throw std::length_error("StarPU can't hold a grid with a side of 2^32 cells or more.");
  }
}

void* Handle::get() const {
  if (handle_ || home_.bounds().empty()) return handle_.get();
  require_headroom();
  starpu_data_handle_t handle = nullptr;
  starpu_matrix_data_register(&handle, STARPU_MAIN_RAM, reinterpret_cast<std::uintptr_t>(home_.row(0)),
                              home_.pitch(), home_.width(), home_.height(), home_.cell_bytes());
  handle_.reset(handle);
  return handle;
}

void Handle::copy_home() const {
  if (handle_) bring_home(static_cast<starpu_data_handle_t>(handle_.get()));
}

std::optional<Index> Handle::worker_with_newer_copy() const {
  auto* handle = static_cast<starpu_data_handle_t>(handle_.get());
  if (handle == nullptr || is_valid_on(handle, STARPU_MAIN_RAM)) return std::nullopt;
  for (unsigned worker = 0; worker < starpu_worker_get_count(); ++worker) {
    if (is_valid_on(handle, starpu_worker_get_memory_node(worker))) return worker;
  }
  return std::nullopt;
}

void Handle::Unregister::operator()(void* handle) const {
  bring_home(static_cast<starpu_data_handle_t>(handle));
  starpu_data_unregister(static_cast<starpu_data_handle_t>(handle));
}

TaskGroup::TaskGroup(Session& session, bool on_caller)
    : session_(session),
      on_caller_(on_caller),
      has_cpu_(session.cpu_workers() > 0),
      conversation_(session.effort().conversations + 1) {
  if (session.owns_starpu() && !on_caller) starpu_resume();
}

TaskGroup::~TaskGroup() {
  work_until_at_most(0);
  if (session_.owns_starpu() && !on_caller_) starpu_pause();
}

void TaskGroup::submit(Codelet& codelet, Task task) {
  if (on_caller_ || (!has_cpu_ && !codelet.on_accelerators)) return submit_host_task(std::move(task));
  require_headroom();
  auto submitted = std::make_unique<Submitted>(Submitted{this, &codelet, std::move(task)});
  const std::vector<Access>& accesses = submitted->task.accesses;
  // StarPU refuses to destroy a task that is set to destroy itself.
  const auto destroy = [](starpu_task* unsubmitted) {
    unsubmitted->destroy = 0;
    starpu_task_destroy(unsubmitted);
  };
  std::unique_ptr<starpu_task, decltype(destroy)> owner(starpu_task_create(), destroy);
  starpu_task* raw = owner.get();
  raw->cl = codelet.get();
  raw->cl_arg = submitted.get();
  raw->callback_func = Submitted::finish;
  raw->callback_arg = submitted.get();
  raw->nbuffers = static_cast<int>(accesses.size());
  // Even for a few: StarPU 1.4 notes where a team's buffers are in a copy of the task, which shares only
  // these arrays with it.
  if (!accesses.empty()) {
    raw->dyn_handles = allocate_for_starpu<starpu_data_handle_t>(accesses.size());
    raw->dyn_modes = allocate_for_starpu<starpu_data_access_mode>(accesses.size());
  }
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    STARPU_TASK_SET_HANDLE(raw, static_cast<starpu_data_handle_t>(accesses[i].handle->get()), i);
    STARPU_TASK_SET_MODE(raw, to_starpu(accesses[i].mode), i);
  }
  codelet.confine(*raw, session_.policy());
  if (const std::optional<Index> worker = submitted->task.worker) {
    raw->execute_on_a_specific_worker = 1;
    raw->workerid = *worker;
  }

  admit();
  if (const int status = starpu_task_submit(raw); status != 0) {
    retire();
    throw std::runtime_error(fmt::format("StarPU refused a task: {}.", std::strerror(-status)));
  }
  // StarPU destroys the task, and `finish` what it carries.
  static_cast<void>(owner.release());
  static_cast<void>(submitted.release());
}

void TaskGroup::wait(const std::function<void()>& meanwhile) {
  work_until_at_most(0, meanwhile);
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void TaskGroup::wait_for_fewer_than(Index tasks) {
  if (const std::lock_guard lock(mutex_); unfinished_ < tasks) return;
  work_until_at_most(tasks / 2);  // so that we are not woken for every task
}

void TaskGroup::guard(const std::function<void()>& action) noexcept {
  try {
    if (const std::lock_guard lock(mutex_); failure_) return;
    action();
  } catch (...) {
    const std::lock_guard lock(mutex_);
    if (!failure_) failure_ = std::current_exception();
  }
}

void TaskGroup::admit() {
  const std::lock_guard lock(mutex_);
  ++unfinished_;
}

void TaskGroup::retire() noexcept {
  const std::lock_guard lock(mutex_);
  if (--unfinished_ <= notify_at_) drained_.notify_all();
}

}  // namespace scree::runtime
