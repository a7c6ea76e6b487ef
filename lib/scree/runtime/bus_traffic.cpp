#include "scree/runtime/bus_traffic.hpp"

#include <fmt/format.h>
#include <starpu.h>

#include <array>
#include <fstream>
#include <iostream>

namespace scree::runtime {
namespace {

std::string name_of_memory(int node) {
  std::array<char, 128> name{};
  starpu_memory_node_get_name(node, name.data(), name.size());
  return name.data();
}

}  // namespace

Index BusTraffic::bytes() {
  Index all = 0;
  for (int bus = 0; bus < starpu_bus_get_count(); ++bus) {
    starpu_profiling_bus_info latest{};
    starpu_bus_get_profiling_info(bus, &latest);
    Count& count = buses_[bus];
    count.transfers += latest.transfer_count;
    count.seconds += starpu_timing_timespec_to_us(&latest.total_time) / 1e6;
    all += count.bytes += latest.transferred_bytes;
  }
  return all;
}

void BusTraffic::report(const std::optional<std::string>& path) {
  constexpr const char* kRuling = "#---------------------\n";
  const double all = static_cast<double>(bytes());
  std::string text = fmt::format("\n{}Data transfer stats:\n", kRuling);
  for (const auto& [bus, count] : buses_) {
    const double megabytes = static_cast<double>(count.bytes) / 0x1p20;
    text += fmt::format("\t{} -> {}\t{:.4f} GB\t{:.4f} MB/s\t(transfers : {} - avg {:.4f} MB)\n",
                        name_of_memory(starpu_bus_get_src(bus)), name_of_memory(starpu_bus_get_dst(bus)),
                        megabytes / 1024, megabytes / count.seconds, count.transfers,
                        megabytes / static_cast<double>(std::max<Index>(1, count.transfers)));
  }
  text += fmt::format("Total transfers: {:.4f} GB\n{}", all / 0x1p30, kRuling);
  std::ofstream file;
  if (path) file.open(*path);
  (path ? file : std::cerr) << text;
}

}  // namespace scree::runtime
