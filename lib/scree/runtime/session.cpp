#include "scree/runtime/session.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <map>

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
std::string known_scheduler(const SessionOptions& options) {
  std::string name = options.scheduler.value_or(read_variable("STARPU_SCHED").value_or("lws"));
  const auto names = scheduler_names();
  if (std::find(names.begin(), names.end(), name) == names.end()) {
    throw InputError(
        fmt::format("There is no scheduler '{}'; choose from {}.", name, fmt::join(names, ", ")));
  }
  return name;
}

// Looking for displays and GPUs is most of the start-up time, and CPU workers need neither.
void skip_device_discovery(ScopedEnvironment& environment) {
  environment.suggest("HWLOC_PLUGINS_PATH", "/nonexistent");
  environment.suggest("HWLOC_COMPONENTS", "-linux:io,-linux:pci");
  environment.set("OCL_ICD_VENDORS", "/nonexistent");
  environment.set("STARPU_NOPENCL", "0");
  environment.set("STARPU_NCUDA", "0");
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
  int idle_hook = -1;
  std::map<std::string, Codelet> codelets;
};

Session::Session(const SessionOptions& options) {
  const std::string scheduler = known_scheduler(options);
  const auto asked = asked_workers(options);
  if (starpu_is_initialized() != 0) throw std::logic_error("StarPU is already running in this process.");

  state_ = std::make_unique<State>();
  ScopedEnvironment& environment = state_->environment;
  skip_device_discovery(environment);
  state_->scheduler = scheduler;
  state_->machine = probe_machine();
  state_->wanted_workers = asked.value_or(state_->machine.cores);
  const Index workers = std::min<Index>(state_->wanted_workers, STARPU_MAXCPUS);

  environment.set("STARPU_NCPU", std::to_string(workers));
  environment.set("STARPU_NCPUS", std::to_string(workers));
  // To StarPU, heft is an old name of dmda that earns a warning.
  environment.set("STARPU_SCHED", scheduler == "heft" ? "dmda" : scheduler);
  environment.set("STARPU_PERF_MODEL_DIR", state_->models.path());
  environment.suggest("STARPU_SILENT", "1");
  environment.suggest("STARPU_WORKERS_GETBIND", "1");
  // Bound to the first cores, the workers of two small runs would share them while the others idle.
  if (workers != state_->machine.cores) environment.suggest("STARPU_WORKERS_NOBIND", "1");
  // A lazy task's time varies widely; by default StarPU would keep throwing its history away.
  environment.suggest("STARPU_HISTORY_MAX_ERROR", "1000000");

  starpu_conf configuration{};
  starpu_conf_init(&configuration);
  configuration.catch_signals = 0;
  if (const int status = starpu_init(&configuration); status != 0) {
    throw std::runtime_error(fmt::format("StarPU did not start: {}.", std::strerror(-status)));
  }
  state_->workers = starpu_cpu_worker_get_count();
  state_->idle_hook = starpu_idle_hook_register(yield_when_idle, nullptr);
  starpu_pause();
}

Session::~Session() {
  starpu_resume();
  starpu_idle_hook_deregister(state_->idle_hook);
  starpu_shutdown();
}

const Machine& Session::machine() const { return state_->machine; }
Index Session::workers() const { return state_->workers; }
const std::string& Session::scheduler() const { return state_->scheduler; }

TaskCounts Session::tasks_run() const {
  TaskCounts counts;
  for (const auto& [name, codelet] : state_->codelets) counts.cpu += codelet.cpu_tasks;
  return counts;
}

std::optional<std::string> Session::worker_cap_notice() const {
  if (state_->wanted_workers <= STARPU_MAXCPUS) return std::nullopt;
  return fmt::format(
      "This build of StarPU allows {} CPU workers, not {}; one built with --enable-maxcpus={} would use them "
      "all.",
      STARPU_MAXCPUS, state_->wanted_workers, state_->wanted_workers);
}

Codelet& Session::codelet(const std::string& name) {
  return state_->codelets.try_emplace(name, name).first->second;
}

}  // namespace scree::runtime
