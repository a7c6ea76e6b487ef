#include "scree/runtime/startup.hpp"

#include <fmt/ranges.h>
#include <sched.h>
#include <starpu.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <thread>

#include "scree/geometry/error.hpp"
#include "scree/runtime/affinity.hpp"
#include "scree/runtime/device_setup.hpp"
#include "scree/runtime/limits.hpp"
#include "scree/runtime/model_cache.hpp"
#include "scree/runtime/scheduler.hpp"
#include "scree/runtime/simulator.hpp"
#include "scree/runtime/starpu_variables.hpp"

namespace scree::runtime {
namespace {

bool started_here = false;  // a process can run only one StarPU at a time

std::optional<Index> asked_workers(const SessionOptions& options) {
  if (options.workers && *options.workers < 1) throw InputError("There must be at least one worker.");
  if (options.workers) return options.workers;
  const auto workers = number_in_variable("STARPU_NCPU");
  return workers ? workers : number_in_variable("STARPU_NCPUS");
}

bool any_is_set(std::initializer_list<const char*> names) {
  return std::any_of(names.begin(), names.end(),
                     [](const char* name) { return read_variable(name).has_value(); });
}

// StarPU measures the buses anew whenever a host's devices change, so each set gets a host name of its own.
std::string host_name_for(Devices devices) {
  std::array<char, 65> host{};
  gethostname(host.data(), host.size() - 1);
  const std::string_view name(host.data(), std::strcspn(host.data(), "."));
  if (!devices.opencl && !devices.cuda) return std::string(name.substr(0, 60));
  return fmt::format("{}-{}{}", name.substr(0, 40), devices.opencl ? "opencl" : "",
                     devices.cuda ? "cuda" : "");
}

void point_to_models(ScopedEnvironment& environment, const ModelCache& models) {
  environment.set("STARPU_PERF_MODEL_DIR", models.path());
  // StarPU 1.4 would otherwise read, and write to, any models that it finds in these.
  environment.set(read_variable("XDG_CACHE_HOME") ? "XDG_CACHE_HOME" : "STARPU_HOME", models.path());
  environment.unset("STARPU_PERF_MODEL_PATH");
}

void suggest_defaults(ScopedEnvironment& environment) {
  environment.suggest("STARPU_SILENT", "1");
  // Without this, StarPU keeps copying tiles from devices in the background, in case it must evict them.
  environment.suggest("STARPU_MINIMUM_CLEAN_BUFFERS", "0");
  environment.suggest("STARPU_TARGET_CLEAN_BUFFERS", "0");
  // A lazy task's time varies widely; by default StarPU would keep throwing its history away.
  environment.suggest("STARPU_HISTORY_MAX_ERROR", "1000000");
  environment.suggest("STARPU_CATCH_SIGNALS", "0");
  // StarPU 1.3 takes this for 1 if it is not set, though its manual says 0.
  environment.suggest("STARPU_WATCHDOG_CRASH", "0");
}

void check_seats_of_threads(const CoreShare& cores) {
  for (const std::string thread : {"STARPU_MAIN_THREAD_", "STARPU_MPI_THREAD_"}) {
    for (const auto& [unit, count] :
         {std::pair{"CPUID", cores.all_processors()}, {"COREID", cores.all_cores()}}) {
      if (number_in_variable(thread + unit).value_or(-1) >= count)
        throw InputError(fmt::format("{}{} must be from 0 to {} here.", thread, unit, count - 1));
    }
  }
}

// An idle worker spins. Yielding lets the submitting thread, or another worker on that core, get on.
unsigned yield_when_idle(void* /*unused*/) {
  sched_yield();
  return 1;
}

// With many workers to a core, yielding only passes it among the idle ones, and MPI's thread starves.
unsigned nap_when_idle(void* /*unused*/) {
  std::this_thread::sleep_for(std::chrono::microseconds(20) * starpu_worker_get_count());
  return 1;
}

}  // namespace

// The process's settings that are changed while StarPU runs, and put back afterwards.
struct Startup::Surroundings {
  ScopedEnvironment environment;
  std::optional<ScopedAffinity> affinity;
  std::optional<CoreShare> cores;
  std::optional<ModelCache> models;
  DeviceSetup setup;
  Scheduler scheduler;
  Index threads = 0;
  bool asked_for_devices = false;
};

Startup::Startup(const SessionOptions& options) {
  if (is_simulated()) {
    start_simulated(options);
    return;
  }
  if (starpu_is_initialized() != 0) {
    if (started_here) throw std::logic_error("There is already a session in this process.");
    if (options.workers || options.scheduler || options.devices || options.accelerators_only)
      throw InputError("StarPU is already running, so its workers, scheduler and devices can't be chosen.");
    scheduler = policy = running_policy();
    machine = probe_machine();
    return;
  }

  around_ = std::make_unique<Surroundings>();
  around_->asked_for_devices = options.devices.has_value();
  const Ranks& ranks = options.ranks;
  std::optional<Index> asked;
  ranks.together([&] {
    require_headroom();
    check_starpu_variables(around_->environment);
    around_->affinity.emplace(number_in_variable("STARPU_WORKERS_GETBIND") == 0 ? Affinity::everywhere()
                                                                                : Affinity::before_openmp());
    asked = asked_workers(options);
    around_->setup = set_up_devices(options, asked, around_->environment);
    if (!around_->setup.devices.cpu) asked = 0;
    around_->scheduler =
        choose_scheduler(options.scheduler, around_->setup.accelerators > 0 ? "dmda" : "lws");
  });
  scheduler = around_->scheduler.name;
  scheduler_was_chosen = !ranks.all(!options.scheduler && !read_variable("STARPU_SCHED"));
  notices = around_->setup.notices;
  machine = around_->cores.emplace(ranks, asked).machine();
  around_->threads = ranks.several() ? 1 : 0;  // StarPU-MPI starts one of its own

  // A host's first rank goes first, so that the others find its measurements of the buses.
  const bool leads_host = !ranks.several() || ranks.network()->host == ranks.rank();
  try {
    ranks.together([&] { seat_workers(asked); });
    for (const bool turn : {leads_host, !leads_host}) {
      ranks.together([&] {
        if (turn) start();
      });
    }
  } catch (...) {
    stop();
    throw;
  }
}

void Startup::seat_workers(std::optional<Index> asked) {
  ScopedEnvironment& environment = around_->environment;
  const CoreShare& cores = *around_->cores;
  const DeviceSetup& setup = around_->setup;
  const Index each = number_in_variable("STARPU_NTHREADS_PER_CORE").value_or(1);
  std::vector<Index> seats = cores.processors(each);
  if (each < 1 || (each > 1 && seats == cores.processors(each - 1)))
    throw InputError(
        fmt::format("STARPU_NTHREADS_PER_CORE is {}, but a core here can't run that many threads.", each));

  check_seats_of_threads(cores);

  const Index driving = setup.opencl_on_cpu ? 1 : setup.accelerators;
  const Index reserved = number_in_variable("STARPU_RESERVE_NCPU").value_or(0) +
                         (is_switched_on("STARPU_MAIN_THREAD_BIND") ? 1 : 0);
  wanted_workers = asked.value_or(std::max<Index>(1, machine.cores * each - driving - reserved));
  const Index workers = std::min<Index>(wanted_workers, STARPU_MAXCPUS);
  has_core_each = workers <= machine.cores * each;
  is_crowded_ = cores.workers_to_a_core(workers) >= 4 * each;
  around_->threads += workers + setup.accelerators + (read_variable("STARPU_WATCHDOG_TIMEOUT") ? 1 : 0);
  for (const char* name : {"STARPU_NCPU", "STARPU_NCPUS"}) environment.set(name, std::to_string(workers));
  environment.unset("STARPU_RESERVE_NCPU");

  const bool seats_workers = any_is_set({"STARPU_WORKERS_CPUID", "STARPU_WORKERS_COREID"});
  const bool seats_mpi = any_is_set({"STARPU_MPI_THREAD_CPUID", "STARPU_MPI_THREAD_COREID"});
  const bool seats_main = is_switched_on("STARPU_MAIN_THREAD_BIND") ||
                          any_is_set({"STARPU_MAIN_THREAD_CPUID", "STARPU_MAIN_THREAD_COREID"});
  // StarPU's own reading of the affinity fails on one with gaps, so it is told each worker's core.
  if (!seats_workers && !seats.empty()) {
    seats.resize(std::min<std::size_t>(seats.size(), STARPU_NMAXWORKERS - 1));
    environment.set("STARPU_WORKERS_CPUID", fmt::to_string(fmt::join(seats, " ")));
    environment.set("STARPU_WORKERS_GETBIND", "0");
  }
  // Bound to the first cores, the workers of two small runs would share them while the others idle.
  const bool fills_cores =
      cores.has_all_to_itself() && workers + driving == machine.cores * each && !setup.opencl_on_cpu;
  if (!fills_cores && !seats_workers && !seats_mpi && !seats_main)
    environment.suggest("STARPU_WORKERS_NOBIND", "1");
  binds_workers = !is_switched_on("STARPU_WORKERS_NOBIND");
  // StarPU-MPI's thread gets no core of its own, and runs wherever a worker is idle.
  if (!seats_mpi) environment.suggest("STARPU_MPI_NOBIND", "1");
}

void Startup::start() {
  ScopedEnvironment& environment = around_->environment;
  environment.suggest("STARPU_HOSTNAME", host_name_for(around_->setup.devices));
  point_to_models(environment, around_->models.emplace(read_variable("STARPU_HOSTNAME").value_or("")));
  suggest_defaults(environment);
  // StarPU starts to calibrate at the first task that a model can't predict. It then times those already
  // running from a start that it never took, which spoils the model or aborts.
  if (may_predict(around_->scheduler)) environment.suggest("STARPU_CALIBRATE", "1");
  reports_traffic = is_switched_on("STARPU_BUS_STATS");
  for (const char* name : {"STARPU_BUS_STATS", "STARPU_SCHED", "STARPU_SCHED_LIB"}) environment.unset(name);

  starpu_conf configuration{};
  starpu_conf_init(&configuration);
  configuration.sched_policy = around_->scheduler.policy;
  configuration.catch_signals = is_switched_on("STARPU_CATCH_SIGNALS") ? 1 : 0;
  // The count of workers allows for the main thread's core already, and StarPU would take it off again.
  configuration.reserve_ncpus = -2;
  require_threads(around_->threads, kUsualHeadroom);
  if (const int status = starpu_init(&configuration); status != 0)
    throw std::runtime_error(fmt::format("StarPU did not start: {}.", std::strerror(-status)));
  owns_starpu = started_here = true;
  starpu_pause();
  idle_hook_ = starpu_idle_hook_register(is_crowded_ ? nap_when_idle : yield_when_idle, nullptr);
  policy = running_policy();
  around_->models->publish();
  // It looks for OpenCL devices only once in a process.
  if (around_->setup.devices.opencl && starpu_opencl_worker_get_count() == 0 && around_->asked_for_devices)
    throw InputError(
        "StarPU did not take all of the devices; a program must ask for OpenCL in its first session.");
}

// The launcher has set StarPU's variables, which all the ranks share.
void Startup::start_simulated(const SessionOptions& options) {
  if (started_here) throw InputError("Under the simulator, a program can have only one session.");
  const SimulatedNode& node = simulated_node();
  const Devices devices = choose_devices(options.devices, options.accelerators_only);
  const Index cores = devices.cpu ? options.workers.value_or(node.cores) : 0;
  if (options.workers && (cores < 1 || cores > node.cores))
    throw InputError(fmt::format("The simulated machine has {} cores a node for workers.", node.cores));
  const Scheduler chosen = choose_scheduler(options.scheduler, devices.cuda ? "dmda" : "lws");
  scheduler = chosen.name;
  scheduler_was_chosen = options.scheduler || read_variable("STARPU_SCHED");
  machine = probe_machine();
  machine.cores = std::max<Index>(cores, 1);
  if (options.times_only) ignore_memory_limits();

  const Uncharged uncharged;
  starpu_conf configuration{};
  starpu_conf_init(&configuration);
  configuration.sched_policy = chosen.policy;
  configuration.sched_policy_name = nullptr;
  configuration.ncpus = static_cast<int>(cores);
  configuration.ncuda = static_cast<int>(devices.cuda ? node.gpus : 0);
  configuration.catch_signals = 0;
#ifdef STARPU_SIMGRID
  configuration.precedence_over_environment_variables = 1;
#endif
  if (const int status = starpu_init(&configuration); status != 0)
    throw std::runtime_error(fmt::format("StarPU did not start: {}.", std::strerror(-status)));
  owns_starpu = started_here = true;
  starpu_pause();
  policy = running_policy();
}

void Startup::stop() {
  // A simulation ends with its process.
  if (!owns_starpu || is_simulated()) return;
  starpu_resume();
  starpu_idle_hook_deregister(idle_hook_);
  around_->models->make_folders();
  starpu_shutdown();
  around_->models->publish();
  owns_starpu = started_here = false;
}

Startup::~Startup() { stop(); }

}  // namespace scree::runtime
