#include "scree/runtime/machine.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <string>

#include "scree/geometry/error.hpp"
#include "scree/runtime/affinity.hpp"
#include "scree/runtime/control_group.hpp"
#include "scree/runtime/limits.hpp"
#include "scree/runtime/topology.hpp"

namespace scree::runtime {
namespace {

bool ignores_limits = false;

double free_memory() {
  const auto page = static_cast<double>(sysconf(_SC_PAGESIZE));
  const auto free_kibibytes = read_number("/proc/meminfo", "MemAvailable:");
  return std::min(memory_quota(), free_kibibytes ? *free_kibibytes * 1024
                                                 : static_cast<double>(sysconf(_SC_PHYS_PAGES)) * page);
}

double free_address_space() {
  double bytes = HUGE_VAL;
  for (const auto& [resource, used] : {std::pair{RLIMIT_AS, "VmSize:"}, {RLIMIT_DATA, "VmData:"}}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
      const double taken = read_number("/proc/self/status", used).value_or(0) * 1024 + kUsualHeadroom;
      bytes = std::min(bytes, std::max(0.0, static_cast<double>(limit.rlim_cur) - taken));
    }
  }
  return bytes;
}

std::string in_units(double bytes) {
  constexpr std::array kUnits{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (bytes /= 1024; bytes >= 1024 && unit + 1 < kUnits.size(); bytes /= 1024) ++unit;
  return fmt::format("{:.1f} {}", bytes, kUnits[unit]);
}

}  // namespace

Machine probe_machine() {
  const ScopedAffinity unbound(Affinity::before_openmp());
  Machine machine = Topology().machine();
  machine.cores =
      static_cast<Index>(std::min(static_cast<double>(machine.cores), std::ceil(cpu_quota().cpus)));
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
    const auto began = std::chrono::steady_clock::now();
    for (int lap = 0; lap < kLaps; ++lap) {
#pragma GCC unroll 16
      for (int i = 0; i < kLinksPerLap; ++i) {
        value = kMultiply ? value * value : value + value;
        asm volatile("" : "+r"(value));  // so that each is done, and waits for the last
      }
    }
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
    fastest = std::max(fastest, kLaps * kLinksPerLap * (kMultiply ? 3 : 1) / took.count());
  }
  return fastest;
}

void ignore_memory_limits() { ignores_limits = true; }

void require_memory(double bytes, std::string_view what, std::optional<double> in_this_process) {
  constexpr double kNotWorthAsking = 16 << 20;
  if (bytes < kNotWorthAsking || ignores_limits) return;
  for (const auto& [needed, available] :
       {std::pair(in_this_process.value_or(bytes), free_address_space()), std::pair(bytes, free_memory())}) {
    if (needed > available)
      throw InputError(fmt::format("{} needs {} of memory, but only {} is available.", what, in_units(needed),
                                   in_units(available)));
  }
}

}  // namespace scree::runtime
