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

  // For a variable that another library is about to change.
  void save(const std::string& name);
  void set(const std::string& name, const std::string& value);
  void unset(const std::string& name);
  // Leaves the user's own value, if there is one.
  void suggest(const std::string& name, const std::string& value);

 private:
  std::vector<std::pair<std::string, std::optional<std::string>>> saved_;
};

}  // namespace scree::runtime
