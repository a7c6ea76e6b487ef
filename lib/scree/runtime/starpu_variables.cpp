#include "scree/runtime/starpu_variables.hpp"

#include <fmt/format.h>
#include <fnmatch.h>
#include <hwloc.h>
#include <starpu_config.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <iterator>
#include <regex>
#include <sstream>

#include "scree/geometry/error.hpp"

namespace scree::runtime {
namespace {

// Shell patterns for the names after STARPU_, in StarPU 1.3 and 1.4.
constexpr const char* kWholeNumbers = R"(
    AUTOHETEROPRIO_* BACKOFF_* *CALIBRATE CALIBRATE_MINIMUM CATCH_SIGNALS CHECK_ENTIRE_PLATFORM *_COMBINED_WORKER
    CUDA_ONLY_* DATA_LOCALITY_ENFORCE DIDUSE_BARRIER DISABLE_* DISK_SWAP_SIZE DISPLAY_BINDINGS ENABLE_*
    EXPECTED_TRANSFER_TIME_WRITEBACK GLOBAL_ARBITER HETEROPRIO_CODELET_GROUPING_STRATEGY HETEROPRIO_USE_*
    HISTORY_MAX_ERROR LIMIT_* MAIN_THREAD_* MAX_MEMORY_USE MINIMUM_* MPI_CACHE MPI_COOP_SENDS MPI_DEBUG_LEVEL_*
    MPI_DRIVER_* MPI_EARLYDATA_ALLOCATE MPI_GPUDIRECT MPI_MASTER_NODE MPI_MEM_THROTTLE MPI_NDETACHED_SEND
    MPI_NREADY_PROCESS MPI_PRIORITIES MPI_PSM2 MPI_RECV_WAIT_FINALIZE MPI_THREAD_* MPI_TRACE_SYNC_CLOCKS NCPU
    NCPUS NCUDA *_NOBIND NOPENCL NTASKS_THRESHOLD NTHREADS_PER_CORE NWORKER_PER_* OPENCL_ON* *_PIPELINE
    PERF_MODEL_HOMOGENEOUS_* PREFETCH *_PRIO *PROFILING RESERVE_NCPU SCHED_READY SCHED_SORTED_* SILENT *STATS
    SUBALLOCATOR TARGET_* TASK_BREAK_ON_* TASK_PROGRESS *_THREAD_PER_* *_TRACE TRACE_BUFFER_SIZE USE_NUMA
    WATCHDOG_CRASH WATCHDOG_DELAY *_WORKERSIZE WORKERS_GETBIND WORKER_TREE)";
constexpr const char* kRealNumbers = R"(
    EXP_LEN_THRESHOLD HETEROPRIO_*_MULTIPLIER HETEROPRIO_*_OFFSET HETEROPRIO_*_SELECTIVITY IDLE_POWER SCHED_ALPHA
    SCHED_BETA SCHED_GAMMA WATCHDOG_TIMEOUT WINDOW_TIME_SIZE)";

struct Refusal {
  const char* names;
  const char* reason;
};

// When they are set, and not to 0.
constexpr std::array kRefusals{
    Refusal{"DISABLE_KERNELS", "the results would be wrong"},
    Refusal{"LIMIT_MAX_SUBMITTED_TASKS",
            "tasks submit their successors and can't wait; at most 64 a worker are in flight anyway"},
    Refusal{"MPI_DRIVER_CALL_FREQUENCY", "StarPU-MPI's thread is not one of the workers"},
    Refusal{"MPI_FAKE_*", "the results would be wrong"},
    Refusal{"MPI_HOSTNAMES", "StarPU starts before StarPU-MPI; give each rank a STARPU_HOSTNAME"},
    Refusal{"NHIP NMAX_FPGA NMIC NMPI_MS NTCPIP_MS SINK", "Scree has kernels only for CPUs, OpenCL and CUDA"},
#ifndef STARPU_USE_FXT
    Refusal{"FXT_TRACE GENERATE_TRACE", "this StarPU has no FxT; use --trace-file, or scripts/build-starpu"},
#endif
#ifndef STARPU_SIMGRID
    Refusal{"SIMGRID", "this StarPU has no SimGrid"},
#endif
};

template <class Number>
std::optional<Number> parsed(const std::string& text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() && number >= 0 ? std::optional(number)
                                                                                 : std::nullopt;
}

bool can_be_written(const std::filesystem::path& file) {
  std::error_code error;
  if (std::filesystem::exists(file, error))
    return access(file.c_str(), W_OK) == 0 && !std::filesystem::is_directory(file, error);
  return access((file.parent_path() / ".").c_str(), W_OK) == 0;
}

bool holds_topology(const std::string& file) {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) throw std::bad_alloc();
  const bool loads =
      hwloc_topology_set_xml(topology, file.c_str()) == 0 && hwloc_topology_load(topology) == 0;
  hwloc_topology_destroy(topology);
  return loads;
}

void check_variable(const std::string& name, const std::string& value) {
  const auto is = [&](const char* patterns) {
    std::istringstream words(patterns);
    return std::any_of(std::istream_iterator<std::string>(words), {}, [&](const std::string& pattern) {
      return fnmatch(("STARPU_" + pattern).c_str(), name.c_str(), 0) == 0;
    });
  };
  const auto must_be = [&](bool is_right, const char* what) {
    if (!is_right) throw InputError(fmt::format("{} must be {}, not '{}'.", name, what, value));
  };
  for (const auto& [names, reason] : kRefusals) {
    if (value != "0" && is(names)) throw InputError(fmt::format("{} can't be used: {}.", name, reason));
  }
  if (is(kWholeNumbers)) number_in_variable(name);
  if (is(kRealNumbers)) must_be(parsed<double>(value).has_value(), "a number from 0");
  if (is("WORKERS_CUDAID WORKERS_OPENCLID")) numbers_in_variable(name);
  if (is("WORKERS_CPUID WORKERS_COREID"))
    must_be(value.size() < 4096 && std::regex_match(value, std::regex(R"( *(\d{1,6}(-\d{0,6})?([ ,]+|$))+)")),
            "a list such as '0 2 4-7'");
  if (is("*_STATS_FILE IDLE_FILE")) must_be(can_be_written(value), "a file that can be written");
  if (is("DISK_SWAP"))
    must_be(can_be_written(value + "/file") || (access(value.c_str(), F_OK) != 0 && can_be_written(value)),
            "a folder that can be written");
  if (is("HWLOC_INPUT")) must_be(holds_topology(value), "an XML file from lstopo");
  if (is("SYNTHESIZE_ARITY_COMBINED_WORKER")) must_be(number_in_variable(name) > 0, "a whole number from 1");
  if (is("HOSTNAME"))
    must_be(value.size() <= 48 && value.find('/') == std::string::npos, "a name of at most 48 characters");
}

}  // namespace

std::optional<Index> number_in_variable(const std::string& name) {
  const auto text = read_variable(name);
  if (!text) return std::nullopt;
  if (const auto number = parsed<int>(*text)) return *number;
  throw InputError(fmt::format("{} must be a whole number from 0, not '{}'.", name, *text));
}

std::optional<std::vector<Index>> numbers_in_variable(const std::string& name) {
  const auto text = read_variable(name);
  if (!text) return std::nullopt;
  std::istringstream words(*text);
  const std::vector<Index> numbers{std::istream_iterator<Index>(words), {}};
  if (numbers.empty() || !words.eof() || text->find('-') != std::string::npos)
    throw InputError(fmt::format("{} must be a list such as '0 2', not '{}'.", name, *text));
  return numbers;
}

void check_starpu_variables(ScopedEnvironment& environment) {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name = std::string_view(*entry).substr(0, std::strcspn(*entry, "="));
    if (name.starts_with("STARPU_")) names.emplace_back(name);
  }
  for (const std::string& name : names) {
    const auto value = read_variable(name);
    // For the watchdog, 0 means none, but StarPU would start one.
    const bool is_none = !value || (name == "STARPU_WATCHDOG_TIMEOUT" && value == "0");
    is_none ? environment.unset(name) : check_variable(name, *value);
  }
}

}  // namespace scree::runtime
