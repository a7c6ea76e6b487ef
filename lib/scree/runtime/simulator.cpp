#include "scree/runtime/simulator.hpp"

#include <fmt/ranges.h>
#include <starpu.h>

#include <cmath>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <sstream>
#include <utility>

#include "scree/geometry/grid.hpp"
#include "scree/runtime/environment.hpp"
#include "scree/runtime/network.hpp"
#include "scree/runtime/stopwatch.hpp"

#ifdef STARPU_SIMGRID
#include <simgrid/actor.h>
#include <simgrid/engine.h>
#endif

namespace scree::runtime {
namespace {

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

// The launcher's folder holds this run's settings, and gets its exit status.
std::filesystem::path launch_file(const char* name) {
  return std::filesystem::path(read_variable("SCREE_SIMULATION").value_or("")) / name;
}

// A line is a key, a tab, and figures.
std::map<std::string, std::vector<double>> read_measurements() {
  std::map<std::string, std::vector<double>> all;
  std::ifstream file(launch_file("measurements"));
  for (std::string key, line; std::getline(file, key, '\t') && std::getline(file, line) && !file.eof();) {
    std::istringstream figures(line);
    all[key].assign(std::istream_iterator<double>(figures), {});
  }
  return all;
}

}  // namespace

double processor_seconds(const std::function<void()>& action) {
  const double began = thread_seconds();
  action();
  return thread_seconds() - began;
}

std::vector<double> measured(const std::string& key, const std::function<std::vector<double>()>& measure) {
  if (!is_simulated()) return measure();
  // One measurement may need another, and no other thread must run meanwhile.
  static bool is_measuring = false;
  std::optional<Uncharged> uncharged;
  if (!is_measuring) uncharged.emplace();
  static std::map<std::string, std::vector<double>> known;
  if (!known.contains(key)) known.merge(read_measurements());
  if (!known.contains(key)) {
    const bool was_measuring = std::exchange(is_measuring, true);
    known[key] = measure();
    is_measuring = was_measuring;
    std::ofstream(launch_file("measurements"), std::ios::app)
        << fmt::format("{}\t{}\n", key, fmt::join(known[key], " "));
  }
  return known[key];
}

void warm_free_memory(Index bytes) {
  const Buffer buffer(bytes);
  for (Index at = 0; at < bytes; at += 4096)
    static_cast<volatile std::byte*>(buffer.data())[at] = std::byte{1};
}

void keep_free_memory_warm(Index ranks) {
  constexpr double kPeriod = 0.25;
  static double last = 0;
  if (thread_seconds() < last + kPeriod * static_cast<double>(ranks)) return;
  warm_free_memory(Index{192} << 20);
  last = thread_seconds();
}

const SimulatedNode& simulated_node() {
  static const SimulatedNode node = [] {
    SimulatedNode read;
    std::ifstream(launch_file("node")) >> read.cores >> read.gpus >> read.gpu_speed;
    return read;
  }();
  return node;
}

double simulated_gpu_seconds(double core_seconds, Index sites) {
  constexpr double kLaunchSeconds = 30e-6;
  constexpr double kFullSpeedSide = 2048;
  const double side = std::sqrt(static_cast<double>(std::max<Index>(sites, 1)));
  return kLaunchSeconds + core_seconds / (simulated_node().gpu_speed * std::min(1.0, side / kFullSpeedSide));
}

void end_simulation(int status) {
  std::ofstream(launch_file("status")) << status;
  std::cout.flush();
  std::fflush(nullptr);
  std::_Exit(0);
}

#ifndef STARPU_SIMGRID

bool is_simulated() { return false; }
void charge(double /*seconds*/) {}
Uncharged::Uncharged() {}   // NOLINT(modernize-use-equals-default): the simulator's do something
Uncharged::~Uncharged() {}  // NOLINT(modernize-use-equals-default)
Charged::Charged() {}       // NOLINT(modernize-use-equals-default)
Charged::~Charged() {}      // NOLINT(modernize-use-equals-default)

#else

namespace {

// Each rank has its own copy of these, but all share the C library's `stdout`.
std::FILE* own_output = nullptr;
double charged_up_to = 0;

void start_charging() {
  stdout = own_output;
  charged_up_to = thread_seconds();
}

// Switching threads is most of a simulation's work, so a trifle is left to the rank's next sleeper.
void sleep_for_time_used(double more = 0) {
  constexpr double kLeastSeconds = 1e-6;
  static const double reading = processor_seconds([] {});
  static double owed = 0;
  owed += std::max(0.0, thread_seconds() - charged_up_to - reading) + more;
  if (owed >= kLeastSeconds) sg_actor_sleep_for(std::exchange(owed, 0));
}

}  // namespace

bool is_simulated() { return true; }

void charge(double seconds) {
  sleep_for_time_used(seconds);
  start_charging();
}

Uncharged::Uncharged() { sleep_for_time_used(); }
Uncharged::~Uncharged() { start_charging(); }
Charged::Charged() { start_charging(); }
Charged::~Charged() { sleep_for_time_used(); }

double simulated_seconds() {
  charge(0);
  return simgrid_get_clock();
}

// StarPU-MPI warns of SimGrid's MPI for each rank, before StarPU has read STARPU_SILENT.
extern "C" int _starpu_silent;  // NOLINT(bugprone-reserved-identifier): it is StarPU's
[[gnu::constructor]] static void start_silently() { _starpu_silent = 1; }

// The program's own `main`, renamed when it was linked.
extern "C" int scree_program_main(int argc, char** argv);

// StarPU calls this once for each rank. The arguments come in a file, since smpirun splits them at spaces.
extern "C" int starpu_main(int /*argc*/, char** /*argv*/) {
  std::vector<std::string> arguments;
  std::ifstream file(launch_file("arguments"));
  for (std::string argument; std::getline(file, argument, '\0');) arguments.push_back(argument);
  std::vector<char*> pointers;
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);

  const std::shared_ptr<Network> network = join_network();
  const bool is_first = !network || network->rank == 0;
  own_output = is_first ? fdopen(1, "w") : std::fopen("/dev/null", "w");
  start_charging();
  const int status = scree_program_main(static_cast<int>(arguments.size()), pointers.data());
  if (status != 0) end_simulation(status);
  if (network) network->concatenate(std::as_bytes(std::span(&status, 1)));
  end_simulation(0);
}

#endif

}  // namespace scree::runtime
