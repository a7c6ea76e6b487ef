#include "scree/runtime/startup.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <starpu.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "scree/device/cuda.hpp"
#include "scree/geometry/error.hpp"

namespace scree::runtime {
namespace {

bool started_here = false;  // StarPU is one to a process

std::optional<Index> asked_workers(const SessionOptions& options) {
  if (options.workers) {
    if (*options.workers < 1) throw InputError("There must be at least one worker.");
    return options.workers;
  }
  for (const char* name : {"STARPU_NCPU", "STARPU_NCPUS"}) {
    const auto text = read_variable(name);
    if (!text) continue;
    Index workers = 0;
    const char* end = text->data() + text->size();
    if (std::from_chars(text->data(), end, workers).ptr != end || workers < 1) {
      throw InputError(fmt::format("{} must be a whole number from 1, not '{}'.", name, *text));
    }
    return workers;
  }
  return std::nullopt;
}

// StarPU itself would silently fall back to its default.
std::string known_scheduler(const SessionOptions& options, const char* usual) {
  std::string name = options.scheduler.value_or(read_variable("STARPU_SCHED").value_or(usual));
  const auto names = scheduler_names();
  if (std::find(names.begin(), names.end(), name) == names.end()) {
    throw InputError(
        fmt::format("There is no scheduler '{}'; choose from {}.", name, fmt::join(names, ", ")));
  }
  return name;
}

// Looking for displays and GPUs is most of the start-up time, and CPU workers need neither.
void limit_device_discovery(ScopedEnvironment& environment, Devices devices) {
  if (!devices.opencl) {
    environment.set("OCL_ICD_VENDORS", "/nonexistent");
    environment.set("STARPU_NOPENCL", "0");
  }
  if (!devices.cuda) environment.set("STARPU_NCUDA", "0");
  if (devices.opencl || devices.cuda) {
    environment.suggest("HWLOC_COMPONENTS", "-gl");
    // StarPU measures the buses anew whenever a host's devices change, so each set gets a host name of its
    // own.
    std::array<char, 65> host{};
    gethostname(host.data(), host.size() - 1);
    const std::string_view name(host.data());
    environment.suggest("STARPU_HOSTNAME",
                        fmt::format("{}-{}{}", name.substr(0, std::min<std::size_t>(name.find('.'), 40)),
                                    devices.opencl ? "opencl" : "", devices.cuda ? "cuda" : ""));
    return;
  }
  environment.set("CUDA_VISIBLE_DEVICES", "-1");
  environment.suggest("HWLOC_PLUGINS_PATH", "/nonexistent");
  environment.suggest("HWLOC_COMPONENTS", "-linux:io,-linux:pci");
}

// An idle worker spins. Yielding lets the submitting thread, or another worker on that core, get on.
unsigned yield_when_idle(void* /*unused*/) {
  sched_yield();
  return 1;
}

}  // namespace

Startup::Startup(const SessionOptions& options) {
  if (starpu_is_initialized() != 0) {
    if (started_here) throw std::logic_error("There is already a session in this process.");
    if (options.workers || options.scheduler || options.devices || options.accelerators_only)
      throw InputError("StarPU is already running, so its workers, scheduler and devices can't be chosen.");
    const char* policy = starpu_sched_ctx_get_sched_policy(0)->policy_name;
    scheduler = policy != nullptr ? policy : "unnamed";
    machine = probe_machine();
    return;
  }

  const Ranks& ranks = options.ranks;
  Devices devices;
  std::optional<Index> asked;
  ranks.together([&] {
    devices = choose_devices(options.devices, options.accelerators_only);
    scheduler = known_scheduler(options, devices.opencl || devices.cuda ? "dmda" : "lws");
    if (options.workers && !devices.cpu)
      throw InputError("CPU workers were asked for, but cpu is not among the devices.");
    asked = devices.cpu ? asked_workers(options) : 0;
  });
  limit_device_discovery(environment_, devices);
  cores_.emplace(ranks, asked);

  // On its first run StarPU writes files about the host, which a second rank must not read half done.
  const bool leads_host = !ranks.several() || ranks.network()->host == ranks.rank();
  try {
    for (const bool turn : {leads_host, !leads_host}) {
      ranks.together([&] {
        if (turn) start(options, devices, asked);
      });
    }
  } catch (...) {
    if (owns_starpu) {
      starpu_resume();
      starpu_shutdown();
      started_here = false;
    }
    throw;
  }
  idle_hook_ = starpu_idle_hook_register(yield_when_idle, nullptr);
}

void Startup::start(const SessionOptions& options, Devices devices, std::optional<Index> asked) {
  const bool opencl_on_cpu = devices.opencl && !has_opencl_gpu();
  const Index driving_cores =
      std::max<Index>(devices.opencl ? 1 : 0, devices.cuda ? std::ssize(device::cuda_devices()) : 0);
  models_.emplace();
  machine = probe_machine();
  wanted_workers = asked.value_or(std::max<Index>(1, machine.cores / cores_->sharers() - driving_cores));
  const Index workers = std::min<Index>(wanted_workers, STARPU_MAXCPUS);

  environment_.set("STARPU_NCPU", std::to_string(workers));
  environment_.set("STARPU_NCPUS", std::to_string(workers));
  // To StarPU, heft is an old name of dmda that earns a warning.
  environment_.set("STARPU_SCHED", scheduler == "heft" ? "dmda" : scheduler);
  environment_.set("STARPU_PERF_MODEL_DIR", models_->path());
  // StarPU 1.4 would otherwise prefer, and write to, any models that it finds in the home folder.
  environment_.set(read_variable("XDG_CACHE_HOME") ? "XDG_CACHE_HOME" : "STARPU_HOME", models_->path());
  environment_.suggest("STARPU_SILENT", "1");
  environment_.suggest("STARPU_WORKERS_GETBIND", "1");
  // Bound to the first cores, the workers of two small runs would share them while the others idle.
  if (workers + driving_cores != machine.cores || opencl_on_cpu || cores_->sharers() > 1)
    environment_.suggest("STARPU_WORKERS_NOBIND", "1");
  if (opencl_on_cpu) {
    environment_.set("STARPU_OPENCL_ON_CPUS", "1");
    // Its worker then sleeps through a task, where polling would take a core from the task itself.
    environment_.suggest("STARPU_OPENCL_PIPELINE", "0");
  }
  // Or StarPU would keep copying tiles home in the background, in case it must evict them.
  environment_.suggest("STARPU_MINIMUM_CLEAN_BUFFERS", "0");
  environment_.suggest("STARPU_TARGET_CLEAN_BUFFERS", "0");
  // A lazy task's time varies widely; by default StarPU would keep throwing its history away.
  environment_.suggest("STARPU_HISTORY_MAX_ERROR", "1000000");

  // StarPU-MPI's thread gets no core of its own, and runs wherever a worker is idle.
  environment_.suggest("STARPU_MPI_NOBIND", "1");

  starpu_conf configuration{};
  starpu_conf_init(&configuration);
  configuration.catch_signals = 0;
  if (const int status = starpu_init(&configuration); status != 0) {
    throw std::runtime_error(fmt::format("StarPU did not start: {}.", std::strerror(-status)));
  }
  owns_starpu = started_here = true;
  starpu_pause();
  const Devices taken{devices.cpu, starpu_opencl_worker_get_count() > 0, starpu_cuda_worker_get_count() > 0};
  if (options.devices && names_of(taken) != names_of(devices)) {
    throw InputError(
        fmt::format("StarPU did not take all of the devices {}: check STARPU_NOPENCL and STARPU_NCUDA, and "
                    "name a GPU by one kind only.",
                    names_of(devices)));
  }
}

Startup::~Startup() {
  if (!owns_starpu) return;
  starpu_resume();
  starpu_idle_hook_deregister(idle_hook_);
  starpu_shutdown();
  started_here = false;
}

}  // namespace scree::runtime
