#include "scree/runtime/environment.hpp"

#include <unistd.h>

#include <cstdlib>
#include <stdexcept>

namespace scree::runtime {
namespace {

namespace fs = std::filesystem;

// In StarPU's own order of preference, so that its tools find the models.
std::optional<fs::path> usual_directory() {
  if (const auto directory = read_variable("STARPU_PERF_MODEL_DIR")) return *directory;
  for (const char* name : {"XDG_CACHE_HOME", "STARPU_HOME", "HOME"}) {
    if (const auto home = read_variable(name)) return fs::path(*home) / ".starpu" / "sampling";
  }
  return std::nullopt;
}

bool wholly_writable(const fs::path& directory) {
  // StarPU builds its paths in buffers of 256 characters.
  constexpr std::size_t kLongestPath = 128;
  if (directory.native().size() > kLongestPath) return false;
  std::error_code error;
  fs::create_directories(directory, error);
  if (error || access(directory.c_str(), W_OK | X_OK) != 0) return false;
  for (fs::recursive_directory_iterator entry(directory, error), end; !error && entry != end;
       entry.increment(error)) {
    if (access(entry->path().c_str(), R_OK | W_OK) != 0) return false;
  }
  return !error;
}

}  // namespace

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

void ScopedEnvironment::set(const std::string& name, const std::string& value) {
  saved_.emplace_back(name, read_variable(name));
  setenv(name.c_str(), value.c_str(), 1);
}

void ScopedEnvironment::suggest(const std::string& name, const std::string& value) {
  if (!read_variable(name)) set(name, value);
}

ModelDirectory::ModelDirectory() {
  if (const auto usual = usual_directory(); usual && wholly_writable(*usual)) {
    path_ = *usual;
    return;
  }
  for (const std::string& parent : {read_variable("TMPDIR").value_or("/tmp"), {"/tmp"}, {"/dev/shm"}}) {
    std::string name = parent + "/scree-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) continue;
    path_ = name;
    temporary_ = true;
    return;
  }
  throw std::runtime_error("StarPU needs a writable directory: name one in STARPU_PERF_MODEL_DIR.");
}

ModelDirectory::~ModelDirectory() {
  std::error_code ignored;
  if (temporary_) fs::remove_all(path_, ignored);
}

}  // namespace scree::runtime
