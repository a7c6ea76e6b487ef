#include "scree/runtime/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <list>
#include <map>

#include "scree/geometry/error.hpp"
#include "scree/runtime/bus_traffic.hpp"
#include "scree/runtime/codelet.hpp"
#include "scree/runtime/numa.hpp"
#include "scree/runtime/passive_openmp.hpp"
#include "scree/runtime/simulator.hpp"
#include "scree/runtime/startup.hpp"
#include "scree/runtime/stopwatch.hpp"

namespace scree::runtime {

std::string starpu_version() {
  return fmt::format("{}.{}.{}", STARPU_MAJOR_VERSION, STARPU_MINOR_VERSION, STARPU_RELEASE_VERSION);
}

namespace {

// The quickest of a few round trips between the first rank and the last.
double measure_latency(const Ranks& ranks) {
  constexpr int kTrips = 4;
  const Index last = ranks.count() - 1;
  std::byte token{};
  const std::array<MessageBuffer, 1> buffer{{{last - ranks.rank(), RawView(&token, {1, 1}, 1, 1)}}};
  double quickest = HUGE_VAL;
  for (int trip = 0; trip < kTrips && (ranks.is_first() || ranks.rank() == last); ++trip) {
    const Stopwatch stopwatch;
    for (const bool sends : {ranks.is_first(), !ranks.is_first()})
      sends ? ranks.exchange(buffer, {}) : ranks.exchange({}, buffer);
    quickest = std::min(quickest, stopwatch.seconds() / 2);
  }
  return ranks.of_first(quickest);
}

}  // namespace

struct Session::State {
  explicit State(const SessionOptions& asked) : options(asked), startup(asked) {}

  // StarPU saves the codelets' models when it stops, so they go last.
  std::map<std::string, Codelet> codelets;
  const SessionOptions options;
  Startup startup;
  Accelerators accelerators;
  const Devices devices{starpu_cpu_worker_get_count() > 0, starpu_opencl_worker_get_count() > 0,
                        starpu_cuda_worker_get_count() > 0};
  const Index workers = starpu_worker_get_count();
  const int exceptions_at_start = std::uncaught_exceptions();
  const NumaNodes numa{startup.binds_workers};
  Index all_workers = 0;
  const Ranks one_rank;
  double latency = 0;
  const std::atomic<bool>* interruption = nullptr;
  bool is_alone = false;
  bool has_several_hosts = false;
  std::map<std::string, std::vector<double>> measurements;
  BusTraffic traffic;
  std::optional<PassiveOpenMp> passive_teams;
  Effort effort;
  std::vector<std::string> device_names;  // of each worker
  std::vector<TaskListener*> listeners;
  int profiling_before = STARPU_PROFILING_DISABLE;
};

Session::Session(const SessionOptions& options) {
  options.ranks.check_same_call("the start of a session");
  state_ = std::make_unique<State>(options);
  for (int worker = 0; worker < workers(); ++worker) {
    const starpu_worker_archtype kind = starpu_worker_get_type(worker);
    const char* device = kind == STARPU_CUDA_WORKER ? "cuda" : "opencl";
    state_->device_names.push_back(
        kind == STARPU_CPU_WORKER ? "cpu" : fmt::format("{}{}", device, starpu_worker_get_devid(worker)));
  }
  // The ranks choose their tiles without talking, so they must do so from the same facts.
  const Ranks& all = options.ranks;
  const Machine first = all.of_first(machine());
  state_->startup.machine.l1_bytes = first.l1_bytes;
  state_->startup.machine.has_fast_l3 = first.has_fast_l3;
  state_->startup.machine.l2_bytes = first.l2_bytes;
  state_->all_workers = all.sum(workers());
  if (!all.all(names_of(all.of_first(devices())) == names_of(devices())))
    throw InputError("The ranks have different kinds of device; choose those that all have with --devices.");
  all.together([this] {
    if (forms_teams()) state_->passive_teams.emplace();
  });
  if (all.several()) {
    state_->latency = measure_latency(all);
    state_->has_several_hosts = all.maximum(all.network()->host) > 0;
  }
  if (all.several() && !options.starpu_mpi_is_running) all.network()->start_transfers();
}

Session::~Session() {
  const bool outlived = !owns_starpu() || is_simulated();
  if (state_->startup.reports_traffic) state_->traffic.report(read_variable("STARPU_BUS_STATS_FILE"));
  if (Network* network = ranks().network(); network != nullptr && !state_->options.starpu_mpi_is_running) {
    // Stopping waits for the other ranks, which don't come if this one has failed alone.
    if (std::uncaught_exceptions() > state_->exceptions_at_start && !network->all_have_failed()) {
      state_->startup.abandon();
    } else {
      const Uncharged uncharged;
      network->check_same_call("the end of a session");
      if (owns_starpu()) starpu_resume();
      network->stop_transfers();
      if (owns_starpu()) starpu_pause();
    }
  }
  if (!outlived) return;
  // The host program's StarPU keeps pointers to the performance models until it stops.
  static auto* const kept_models = new (std::nothrow) std::list<std::map<std::string, Codelet>>;
  if (kept_models != nullptr) kept_models->push_back(std::move(state_->codelets));
}

const Ranks& Session::ranks() const { return state_->is_alone ? state_->one_rank : state_->options.ranks; }
bool Session::owns_starpu() const { return state_->startup.owns_starpu; }
Index Session::all_workers() const { return state_->is_alone ? workers() : state_->all_workers; }
Effort& Session::effort() const { return state_->effort; }
const Machine& Session::machine() const { return state_->startup.machine; }
Devices Session::devices() const { return state_->devices; }
Index Session::workers() const { return state_->workers; }
Index Session::cpu_workers() const { return state_->workers - state_->accelerators.count(); }
bool Session::forms_teams() const {
  // A team's members spin while they wait for each other, in StarPU and in OpenMP, so each needs a core.
  return (policy() == "peager" || policy().ends_with("pheft")) && cpu_workers() > 1 &&
         state_->startup.has_core_each && !is_simulated();
}
const std::string& Session::policy() const { return state_->startup.policy; }
const std::string& Session::scheduler() const { return state_->startup.scheduler; }

bool Session::scheduler_was_chosen() const { return state_->startup.scheduler_was_chosen; }

bool Session::skips_kernels() const { return is_simulated() && state_->options.times_only; }

const NumaNodes& Session::numa() const { return state_->numa; }

Index Session::accelerator_bytes() const { return state_->accelerators.least_memory(); }

double Session::accelerator_bandwidth() const { return state_->accelerators.least_bandwidth(); }

double Session::latency() const { return ranks().several() ? state_->latency : 0; }

const std::vector<double>& Session::measurement(const std::string& key,
                                                const std::function<std::vector<double>()>& measure) const {
  if (!state_->measurements.contains(key)) state_->measurements.emplace(key, measure());
  return state_->measurements.at(key);
}

Session::Alone::Alone(Session& session) : session_(session) { session.state_->is_alone = true; }

Session::Alone::~Alone() { session_.state_->is_alone = false; }

bool Session::is_faster_alone(double core_seconds, double messages) const {
  constexpr double kSlowForOneHost = 200e-6;
  constexpr double kHandlingSeconds = 20e-6;  // of a message, at its two ends
  if (!ranks().several() || (!state_->has_several_hosts && latency() < kSlowForOneHost)) return false;
  const auto count = static_cast<double>(ranks().count());
  const double alone = core_seconds * count / static_cast<double>(all_workers());
  return alone < alone / count + messages * (latency() + kHandlingSeconds) * std::log2(count);
}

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

Index Session::bytes_moved() const { return state_->traffic.bytes(); }

bool Session::prepare(const device::Program& program, Index workspace_bytes, Index data_bytes) const {
  const std::vector<std::string> faults = state_->accelerators.prepare(program, workspace_bytes, data_bytes);
  const bool any_is_fit = std::ssize(faults) < state_->accelerators.count();
  if (!faults.empty() && !any_is_fit && (state_->options.devices || cpu_workers() == 0))
    throw InputError(faults.front());
  std::vector<std::string>& notices = state_->startup.notices;
  for (const std::string& fault : faults) {
    const std::string notice = "A device is left out. " + fault;
    if (std::find(notices.begin(), notices.end(), notice) == notices.end()) notices.push_back(notice);
  }
  return any_is_fit;
}

std::vector<std::string> Session::notices() const {
  std::vector<std::string> notices = state_->startup.notices;
  if (const auto cap = worker_cap_notice()) notices.insert(notices.begin(), *cap);
  return notices;
}

std::optional<std::string> Session::worker_cap_notice() const {
  if (state_->startup.wanted_workers <= STARPU_MAXCPUS) return std::nullopt;
  return fmt::format(
      "This build of StarPU allows {} CPU workers, not {}; scripts/build-starpu makes one with a higher "
      "--enable-maxcpus.",
      STARPU_MAXCPUS, state_->startup.wanted_workers);
}

void Session::interrupt_on(const std::atomic<bool>* flag) {
  if (!state_->options.ranks.several()) state_->interruption = flag;
}

void Session::check_not_interrupted() const {
  if (state_->interruption != nullptr && *state_->interruption) throw Interrupted();
}

void Session::add_listener(TaskListener& listener) {
  if (listeners().empty()) {
    const Uncharged uncharged;
    // Turning it on sets the counts to zero.
    state_->traffic.bytes();
    state_->profiling_before = starpu_profiling_status_set(STARPU_PROFILING_ENABLE);
  }
  state_->listeners.push_back(&listener);
}

void Session::remove_listener(TaskListener& listener) {
  std::erase(state_->listeners, &listener);
  const Uncharged uncharged;
  if (listeners().empty()) starpu_profiling_status_set(state_->profiling_before);
}

const std::vector<TaskListener*>& Session::listeners() const { return state_->listeners; }
WorkerName Session::worker_name(Index worker) const { return {state_->device_names[worker], worker}; }
unsigned Session::memory_of(Index worker) const {
  return state_->device_names[worker] == "cpu" ? 0 : starpu_worker_get_memory_node(worker);
}

std::string_view Session::memory_name(unsigned memory) const {
  for (Index worker = 0; memory > 0 && worker < workers(); ++worker) {
    if (memory_of(worker) == memory) return state_->device_names[worker];
  }
  return "host";
}

double Session::now() {
  charge(0);
  return starpu_timing_now() / 1e6;
}

Codelet& Session::codelet(const std::string& name, Implementations implementations) const {
  const std::string symbol = name + (implementations.accelerators ? "_anywhere" : "") +
                             (implementations.teams ? "_team" : "") +
                             (implementations.drivers ? "_driver" : "");
  return state_->codelets.try_emplace(symbol, symbol, implementations, state_->accelerators).first->second;
}

}  // namespace scree::runtime
