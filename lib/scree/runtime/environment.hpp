// StarPU and hwloc take many settings only from the process's environment.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace scree::runtime {

// Unset and empty are the same.
std::optional<std::string> read_variable(const std::string& name);

// Changes variables, and puts them back when it goes.
class ScopedEnvironment {
 public:
  ScopedEnvironment() = default;
  ScopedEnvironment(const ScopedEnvironment&) = delete;
  ScopedEnvironment& operator=(const ScopedEnvironment&) = delete;
  ~ScopedEnvironment();

  void set(const std::string& name, const std::string& value);
  // Leaves the user's own value, if there is one.
  void suggest(const std::string& name, const std::string& value);

 private:
  std::vector<std::pair<std::string, std::optional<std::string>>> saved_;
};

// Where StarPU keeps its performance models. It aborts if it can't write there, so an unwritable place is
// replaced by a temporary one.
class ModelDirectory {
 public:
  ModelDirectory();
  ModelDirectory(const ModelDirectory&) = delete;
  ModelDirectory& operator=(const ModelDirectory&) = delete;
  ~ModelDirectory();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  bool temporary_ = false;
};

}  // namespace scree::runtime
