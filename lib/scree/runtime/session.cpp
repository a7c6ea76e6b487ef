#include "scree/runtime/session.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <map>

#include "scree/device/cuda.hpp"
#include "scree/geometry/error.hpp"
#include "scree/runtime/codelet.hpp"
#include "scree/runtime/environment.hpp"

namespace scree::runtime {
namespace {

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

std::vector<std::string> scheduler_names() {
  std::vector<std::string> names{"heft"};
  for (starpu_sched_policy** policy = starpu_sched_get_predefined_policies(); *policy != nullptr; ++policy) {
    names.emplace_back((*policy)->policy_name);
  }
  // These can hang. The first runs nothing until the whole graph is submitted; the second, in StarPU 1.3, may
  // keep a ready task from all the idle workers.
  for (const char* name : {"graph_test", "modular-heteroprio-heft"}) std::erase(names, name);
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

std::string starpu_version() {
  return fmt::format("{}.{}.{}", STARPU_MAJOR_VERSION, STARPU_MINOR_VERSION, STARPU_RELEASE_VERSION);
}

struct Session::State {
  ScopedEnvironment environment;
  ModelDirectory models;
  std::string scheduler;
  Machine machine;
  Index wanted_workers = 0;
  Index workers = 0;
  Devices devices;
  bool devices_were_asked_for = false;
  std::optional<Accelerators> accelerators;
  Index bytes_moved = 0;
  int idle_hook = -1;
  std::map<std::string, Codelet> codelets;
};

Session::Session(const SessionOptions& options) {
  const Devices devices = choose_devices(options.devices, options.accelerators_only);
  const std::string scheduler = known_scheduler(options, devices.opencl || devices.cuda ? "dmda" : "lws");
  if (options.workers && !devices.cpu)
    throw InputError("CPU workers were asked for, but cpu is not among the devices.");
  const auto asked = devices.cpu ? asked_workers(options) : 0;
  const bool opencl_on_cpu = devices.opencl && !has_opencl_gpu();
  const Index driving_cores =
      std::max<Index>(devices.opencl ? 1 : 0, devices.cuda ? std::ssize(device::cuda_devices()) : 0);
  if (starpu_is_initialized() != 0) throw std::logic_error("StarPU is already running in this process.");

  state_ = std::make_unique<State>();
  ScopedEnvironment& environment = state_->environment;
  limit_device_discovery(environment, devices);
  state_->devices_were_asked_for = options.devices || options.accelerators_only;
  state_->scheduler = scheduler;
  state_->machine = probe_machine();
  state_->wanted_workers = asked.value_or(std::max<Index>(1, state_->machine.cores - driving_cores));
  const Index workers = std::min<Index>(state_->wanted_workers, STARPU_MAXCPUS);

  environment.set("STARPU_NCPU", std::to_string(workers));
  environment.set("STARPU_NCPUS", std::to_string(workers));
  // To StarPU, heft is an old name of dmda that earns a warning.
  environment.set("STARPU_SCHED", scheduler == "heft" ? "dmda" : scheduler);
  environment.set("STARPU_PERF_MODEL_DIR", state_->models.path());
  // StarPU 1.4 would otherwise prefer, and write to, any models that it finds in the home folder.
  environment.set(read_variable("XDG_CACHE_HOME") ? "XDG_CACHE_HOME" : "STARPU_HOME", state_->models.path());
  environment.suggest("STARPU_SILENT", "1");
  environment.suggest("STARPU_WORKERS_GETBIND", "1");
  // Bound to the first cores, the workers of two small runs would share them while the others idle.
  if (workers + driving_cores != state_->machine.cores || opencl_on_cpu)
    environment.suggest("STARPU_WORKERS_NOBIND", "1");
  if (opencl_on_cpu) {
    environment.set("STARPU_OPENCL_ON_CPUS", "1");
    // Its worker then sleeps through a task, where polling would take a core from the task itself.
    environment.suggest("STARPU_OPENCL_PIPELINE", "0");
  }
  // Or StarPU would keep copying tiles home in the background, in case it must evict them.
  environment.suggest("STARPU_MINIMUM_CLEAN_BUFFERS", "0");
  environment.suggest("STARPU_TARGET_CLEAN_BUFFERS", "0");
  // A lazy task's time varies widely; by default StarPU would keep throwing its history away.
  environment.suggest("STARPU_HISTORY_MAX_ERROR", "1000000");

  starpu_conf configuration{};
  starpu_conf_init(&configuration);
  configuration.catch_signals = 0;
  if (const int status = starpu_init(&configuration); status != 0) {
    throw std::runtime_error(fmt::format("StarPU did not start: {}.", std::strerror(-status)));
  }
  state_->devices = {devices.cpu, starpu_opencl_worker_get_count() > 0, starpu_cuda_worker_get_count() > 0};
  if (options.devices && names_of(state_->devices) != names_of(devices)) {
    starpu_shutdown();
    throw InputError(
        fmt::format("StarPU did not take all of the devices {}: check STARPU_NOPENCL and STARPU_NCUDA, and "
                    "name a GPU by one kind only.",
                    names_of(devices)));
  }
  state_->workers = starpu_worker_get_count();
  state_->accelerators.emplace();
  state_->idle_hook = starpu_idle_hook_register(yield_when_idle, nullptr);
  starpu_pause();
}

Session::~Session() {
  starpu_resume();
  state_->accelerators.reset();
  starpu_idle_hook_deregister(state_->idle_hook);
  starpu_shutdown();
}

const Machine& Session::machine() const { return state_->machine; }
Devices Session::devices() const { return state_->devices; }
Index Session::workers() const { return state_->workers; }
Index Session::cpu_workers() const { return state_->workers - state_->accelerators->count(); }
bool Session::forms_teams() const {
  return (scheduler() == "peager" || scheduler().ends_with("pheft")) && cpu_workers() > 1;
}
const std::string& Session::scheduler() const { return state_->scheduler; }

TaskCounts Session::tasks_run() const {
  TaskCounts counts;
  for (const auto& [name, codelet] : state_->codelets) {
    counts.cpu += codelet.cpu_tasks;
    counts.opencl += codelet.opencl_tasks;
    counts.cuda += codelet.cuda_tasks;
    counts.by_teams += codelet.team_tasks;
  }
  return counts;
}

Index Session::bytes_moved() const { return state_->bytes_moved += Accelerators::take_bytes_moved(); }

bool Session::prepare(const device::Program& program, Index workspace_bytes, Index data_bytes) try {
  state_->accelerators->prepare(program, workspace_bytes, data_bytes);
  return has_accelerators();
} catch (const device::Unfit& unfit) {
  if (state_->devices_were_asked_for) throw InputError(unfit.what());
  return false;
}

std::optional<std::string> Session::worker_cap_notice() const {
  if (state_->wanted_workers <= STARPU_MAXCPUS) return std::nullopt;
  return fmt::format(
      "This build of StarPU allows {} CPU workers, not {}; one built with --enable-maxcpus={} would use them "
      "all.",
      STARPU_MAXCPUS, state_->wanted_workers, state_->wanted_workers);
}

Codelet& Session::codelet(const std::string& name, Implementations implementations) {
  const std::string symbol =
      name + (implementations.accelerators ? "_anywhere" : "") + (implementations.teams ? "_team" : "");
  return state_->codelets.try_emplace(symbol, symbol, implementations, *state_->accelerators).first->second;
}

}  // namespace scree::runtime
