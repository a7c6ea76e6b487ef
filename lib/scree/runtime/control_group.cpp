#include "scree/runtime/control_group.hpp"

#include <fstream>
#include <string>
#include <vector>

namespace scree::runtime {
namespace {

// From the process's own groups up to the roots. A container may see only the last of them.
std::vector<std::filesystem::path> folders_of(const std::filesystem::path& root,
                                              const std::string& controller) {
  std::vector<std::filesystem::path> folders;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, name; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, name);) {
    if (!controllers.empty() && (',' + controllers + ',').find(',' + controller + ',') == std::string::npos)
      continue;
    const std::filesystem::path mount = root / "sys/fs/cgroup" / (controllers.empty() ? "" : controller);
    for (auto group = std::filesystem::path(name).relative_path(); !group.empty();
         group = group.parent_path())
      folders.push_back(mount / group);
    folders.push_back(mount);
  }
  return folders;
}

}  // namespace

std::optional<double> read_number(const std::filesystem::path& path, std::string_view key) {
  std::ifstream file(path);
  for (std::string word; !key.empty() && word != key;) {
    if (!(file >> word)) return std::nullopt;
  }
  double number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

CpuQuota cpu_quota(const std::filesystem::path& root) {
  CpuQuota tightest;
  for (const auto& folder : folders_of(root, "cpu")) {
    // No limit is "max" in version 2, and -1 in version 1.
    double time = 0;
    double period = 0;
    if (!(std::ifstream(folder / "cpu.max") >> time >> period)) {
      time = read_number(folder / "cpu.cfs_quota_us").value_or(0);
      period = read_number(folder / "cpu.cfs_period_us").value_or(0);
    }
    if (time > 0 && period > 0 && time / period <= tightest.cpus) tightest = {time / period, folder};
  }
  return tightest;
}

double memory_quota(const std::filesystem::path& root) {
  double bytes = HUGE_VAL;
  for (const auto& folder : folders_of(root, "memory")) {
    for (const char* name : {"memory.max", "memory.limit_in_bytes"})
      bytes = std::min(bytes, read_number(folder / name).value_or(bytes));
  }
  return bytes;
}

}  // namespace scree::runtime
