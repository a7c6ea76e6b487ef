#include "scree/runtime/environment.hpp"

#include <cstdlib>

namespace scree::runtime {

std::optional<std::string> read_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

ScopedEnvironment::~ScopedEnvironment() {
  for (; !saved_.empty(); saved_.pop_back()) {
    const auto& [name, value] = saved_.back();
    if (value) {
      setenv(name.c_str(), value->c_str(), 1);
    } else {
      unsetenv(name.c_str());
    }
  }
}

// An empty value is kept too: for CUDA_VISIBLE_DEVICES it hides every GPU.
void ScopedEnvironment::save(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  saved_.emplace_back(name, value != nullptr ? std::optional<std::string>(value) : std::nullopt);
}

void ScopedEnvironment::set(const std::string& name, const std::string& value) {
  save(name);
  setenv(name.c_str(), value.c_str(), 1);
}

void ScopedEnvironment::unset(const std::string& name) {
  save(name);
  unsetenv(name.c_str());
}

void ScopedEnvironment::suggest(const std::string& name, const std::string& value) {
  if (!read_variable(name)) set(name, value);
}

}  // namespace scree::runtime
