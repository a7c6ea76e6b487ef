#include "scree/runtime/codelet.hpp"

#include <climits>
#include <cmath>

#include "scree/runtime/numa.hpp"
#include "scree/runtime/simulator.hpp"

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

bool is_cpu(Index worker) { return starpu_worker_get_type(static_cast<int>(worker)) == STARPU_CPU_WORKER; }

// `view` makes one from a matrix's interface and its extent.
template <class MakeView>
auto views_of(const Task& task, void** buffers, const MakeView& view) {
  std::vector<decltype(view(starpu_matrix_interface{}, Extent{}))> views;
  views.reserve(task.accesses.size());
  for (void* buffer : std::span(buffers, task.accesses.size())) {
    const auto& matrix = *static_cast<starpu_matrix_interface*>(buffer);
    views.push_back(view(matrix, Extent{static_cast<Index>(matrix.nx), static_cast<Index>(matrix.ny)}));
  }
  return views;
}

std::uint32_t footprint(starpu_task* task) {
  const std::vector<Index>& figures = static_cast<Submitted*>(task->cl_arg)->task.footprint;
  return starpu_hash_crc32c_be_n(figures.data(), figures.size() * sizeof(Index), 0);
}

// In microseconds. It is what the schedulers expect, and on a GPU also what the task takes.
double simulated_length(starpu_task* task, starpu_perfmodel_arch* worker, unsigned /*implementation*/) {
  const Submitted& submitted = *static_cast<Submitted*>(task->cl_arg);
  const SimulatedCost& cost = submitted.task.simulated;
  if (worker->devices[0].type != STARPU_CPU_WORKER && submitted.codelet->has.accelerators)
    return 1e6 * simulated_gpu_seconds(cost.core_seconds, cost.sites);
  if (cost.skipped_seconds) return 1e6 * *cost.skipped_seconds;
  const auto& times = submitted.codelet->simulated_times;
  if (const auto seen = times.find(submitted.task.footprint); seen != times.end())
    return 1e6 * seen->second.first / seen->second.second;
  return cost.core_seconds > 0 ? 1e6 * cost.core_seconds : NAN;
}

}  // namespace

void Submitted::run(void** buffers, void* argument) noexcept {
  auto& self = *static_cast<Submitted*>(argument);
  // In a second session under a parallel scheduler, StarPU can run a sequential task on a whole team.
  if (starpu_combined_worker_get_rank() > 0) return;
  if (const Session& session = self.group->session_; is_simulated() && !session.skips_kernels())
    keep_free_memory_warm(session.ranks().count());
  const Charged charged;
  const double began = is_simulated() ? Session::now() : 0;
  self.first_worker = starpu_worker_get_id();
  self.group->guard([&] {
    self.note_started();
    const auto views = views_of(self.task, buffers, [](const starpu_matrix_interface& matrix, Extent extent) {
      return RawView(as_address(matrix.ptr), extent, matrix.ld, matrix.elemsize);
    });
    if (self.task.team_body && starpu_combined_worker_get_size() > 1) {
      self.task.team_body(views, current_team());
      ++self.codelet->team_tasks;
    } else {
      self.task.body(views, self.first_worker);
    }
    if (is_cpu(self.first_worker)) ++self.codelet->cpu_tasks;
    if (!is_simulated()) return;
    charge(self.task.simulated.skipped_seconds.value_or(0));
    const double took = Session::now() - began;
    auto& [seconds, count] = self.codelet->simulated_times[self.task.footprint];
    seconds += took;
    ++count;
  });
}

template <bool kOpenCl>
void Submitted::run_on_device(void** buffers, void* argument) noexcept {
  auto& self = *static_cast<Submitted*>(argument);
  self.first_worker = starpu_worker_get_id();
  self.group->guard([&] {
    self.note_started();
    const auto views = views_of(self.task, buffers, [](const starpu_matrix_interface& matrix, Extent extent) {
      return device::View{as_address(kOpenCl ? matrix.dev_handle : matrix.ptr),
                          static_cast<Index>(kOpenCl ? matrix.offset : 0), extent,
                          static_cast<Index>(matrix.ld), static_cast<Index>(matrix.elemsize)};
    });
    self.task.device_body(views, self.codelet->accelerators.queue_of(self.first_worker));
    ++(kOpenCl ? self.codelet->opencl_tasks : self.codelet->cuda_tasks);
  });
}

// A simulated GPU only takes time, and its data never leaves home. The CPU's body makes the result,
// uncharged, before any other task can see it.
void Submitted::run_for_simulated_gpu(void* argument) noexcept {
  auto& self = *static_cast<Submitted*>(argument);
  if (is_cpu(starpu_worker_get_id())) return;
  const Charged charged;
  self.first_worker = starpu_worker_get_id();
  self.group->guard([&] {
    self.note_started();
    const Uncharged uncharged;
    std::vector<RawView> views;
    views.reserve(self.task.accesses.size());
    for (const Access& access : self.task.accesses) views.push_back(access.handle->home());
    self.task.body(views, self.first_worker);
    ++self.codelet->cuda_tasks;
  });
}

Codelet::Codelet(const std::string& name, Implementations implementations, const Accelerators& queues)
    : has(implementations), accelerators(queues), symbol_("scree_" + name) {
  model_.type = is_simulated() ? STARPU_PER_ARCH : STARPU_HISTORY_BASED;
  if (is_simulated()) model_.arch_cost_function = simulated_length;
  model_.symbol = symbol_.c_str();
  model_.footprint = footprint;
  starpu_codelet_init(&codelet_);
  codelet_.name = symbol_.c_str();
  codelet_.model = &model_;
  codelet_.nbuffers = STARPU_VARIABLE_NBUFFERS;
  codelet_.flags = STARPU_CODELET_SIMGRID_EXECUTE;
  codelet_.cpu_funcs[0] = Submitted::run;
  if (has.teams) {
    codelet_.type = STARPU_FORKJOIN;
    codelet_.max_parallelism = INT_MAX;
  }
  if (has.accelerators) {
    codelet_.opencl_funcs[0] = Submitted::run_on_device<true>;
    codelet_.opencl_flags[0] = STARPU_OPENCL_ASYNC;
    codelet_.cuda_funcs[0] = Submitted::run_on_device<false>;
    codelet_.cuda_flags[0] = STARPU_CUDA_ASYNC;
  } else if (has.drivers) {
    codelet_.opencl_funcs[0] = codelet_.cuda_funcs[0] = Submitted::run;
  }
}

void Codelet::confine(starpu_task& raw, const Task& task, const Session& session) {
  const Placement placement = has.accelerators ? task.placement : Placement::cpu;
  std::span<std::uint32_t> allowed;
  if (has.drivers) return;
  if (placement != Placement::cpu) allowed = accelerators.fit_workers();
  if (placement == Placement::cpu && task.numa_node) allowed = session.numa().workers_on(*task.numa_node);
  raw.workerids = allowed.data();
  raw.workerids_len = allowed.size();
  if (has.accelerators && placement != Placement::anywhere)
    raw.where = placement == Placement::cpu ? STARPU_CPU : STARPU_CUDA | STARPU_OPENCL;

  const auto can_run = [&](unsigned worker) {
    return (allowed.empty() || (allowed[worker / 32] >> worker % 32 & 1) != 0) &&
           (placement == Placement::anywhere || is_cpu(worker) == (placement == Placement::cpu));
  };
  if (task.worker && can_run(*task.worker)) {
    raw.execute_on_a_specific_worker = 1;
    raw.workerid = *task.worker;
    return;
  }
  // This policy aborts on a task that some of the workers can't run, so they take such tasks in turn.
  const bool is_confined = !allowed.empty() || (placement != Placement::anywhere && accelerators.count() > 0);
  if (!is_confined || session.policy() != "heteroprio") return;
  raw.execute_on_a_specific_worker = 1;
  do {
    raw.workerid = turn_++ % starpu_worker_get_count();
  } while (!can_run(raw.workerid));
}

}  // namespace scree::runtime
