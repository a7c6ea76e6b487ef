#include "scree/runtime/machine.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

#include "scree/geometry/error.hpp"
#include "scree/runtime/stopwatch.hpp"
#include "scree/runtime/topology.hpp"

namespace scree::runtime {
namespace {

Index cache_bytes(hwloc_topology_t topology, hwloc_obj_type_t level, Index fallback) {
  const hwloc_obj* cache = hwloc_get_obj_by_type(topology, level, 0);
  return cache != nullptr && cache->attr->cache.size > 0 ? static_cast<Index>(cache->attr->cache.size)
                                                         : fallback;
}

// The number after the word `key`, or the file's first word if there is no key.
std::optional<double> read_number(const std::filesystem::path& path, std::string_view key = {}) {
  std::ifstream file(path);
  for (std::string word; !key.empty() && word != key;) {
    if (!(file >> word)) return std::nullopt;
  }
  double number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

// A container or a batch job may allow far less than the machine has.
double control_group_limit(double ceiling) {
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::filesystem::path root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    auto group = std::filesystem::path(line.substr(line.rfind(':') + 1)).relative_path();
    for (bool at_root = false; !at_root; group = group.parent_path()) {
      at_root = group.empty();
      const auto limit = read_number(root / group / (unified ? "memory.max" : "memory.limit_in_bytes"));
      ceiling = std::min(ceiling, limit.value_or(ceiling));
    }
  }
  return ceiling;
}

double available_memory() {
  const auto page = static_cast<double>(sysconf(_SC_PAGESIZE));
  const auto free_kibibytes = read_number("/proc/meminfo", "MemAvailable:");
  double bytes =
      free_kibibytes ? *free_kibibytes * 1024 : static_cast<double>(sysconf(_SC_PHYS_PAGES)) * page;
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    const double mapped = read_number("/proc/self/statm").value_or(0) * page;
    bytes = std::min(bytes, std::max(0.0, static_cast<double>(limit.rlim_cur) - mapped));
  }
  return control_group_limit(bytes);
}

std::string in_units(double bytes) {
  constexpr std::array kUnits{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (bytes /= 1024; bytes >= 1024 && unit + 1 < kUnits.size(); bytes /= 1024) ++unit;
  return fmt::format("{:.1f} {}", bytes, kUnits[unit]);
}

}  // namespace

Machine probe_machine() {
  Machine machine;
  const Topology topology;
  if (!topology.tree) return machine;
  machine.cores = std::max<Index>(1, topology.cores());
  machine.l1_bytes = cache_bytes(topology.tree.get(), HWLOC_OBJ_L1CACHE, machine.l1_bytes);
  machine.l2_bytes = cache_bytes(topology.tree.get(), HWLOC_OBJ_L2CACHE, machine.l2_bytes);
  return machine;
}

double measure_clock_rate() {
  // An addition takes one cycle anywhere, unless another thread shares the core. On x86 a multiplication
  // takes three, which leaves that thread room.
#ifdef __x86_64__
  constexpr bool kMultiply = true;
#else
  constexpr bool kMultiply = false;
#endif
  constexpr int kLaps = 1 << 13;
  constexpr int kLinksPerLap = 16;
  double fastest = 0;
  for (int trial = 0; trial < 8; ++trial) {
    std::uint64_t value = 1;
    const Stopwatch stopwatch;
    for (int lap = 0; lap < kLaps; ++lap) {
#pragma GCC unroll 16
      for (int i = 0; i < kLinksPerLap; ++i) {
        value = kMultiply ? value * value : value + value;
        asm volatile("" : "+r"(value));  // so that each is done, and waits for the last
      }
    }
    fastest = std::max(fastest, kLaps * kLinksPerLap * (kMultiply ? 3 : 1) / stopwatch.seconds());
  }
  return fastest;
}

void require_memory(double bytes, std::string_view what) {
  constexpr double kNotWorthAsking = 16 << 20;
  if (bytes < kNotWorthAsking) return;
  const double available = available_memory();
  if (bytes > available) {
    throw InputError(fmt::format("{} needs {} of memory, but only {} is available.", what, in_units(bytes),
                                 in_units(available)));
  }
}

}  // namespace scree::runtime
