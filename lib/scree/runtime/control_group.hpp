// What a container or a batch job allows, which may be far less than the machine has.
#pragma once

#include <cmath>
#include <filesystem>
#include <optional>
#include <string_view>

namespace scree::runtime {

struct CpuQuota {
  double cpus = HUGE_VAL;
  std::filesystem::path group;  // that sets it, and whose processes share it
};

// The tightest limits of this process's control groups and their parents, of version 1 or 2.
CpuQuota cpu_quota(const std::filesystem::path& root = "/");
double memory_quota(const std::filesystem::path& root = "/");

// The number after the word `key`, or the file's first word if there is no key.
std::optional<double> read_number(const std::filesystem::path& path, std::string_view key = {});

}  // namespace scree::runtime
