#include "scree/runtime/model_cache.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>
#include <sstream>
#include <vector>

#include "scree/runtime/environment.hpp"
#include "scree/runtime/model_files.hpp"

namespace scree::runtime {
namespace {

namespace fs = std::filesystem;

constexpr const char* kBusFolder = "bus";
constexpr const char* kModelFolder = "codelets/45";

// In StarPU's own order of preference, so that its tools find the models.
std::optional<fs::path> usual_cache() {
  std::error_code ignored;
  if (const auto directory = read_variable("STARPU_PERF_MODEL_DIR")) return fs::absolute(*directory, ignored);
  for (const char* name : {"XDG_CACHE_HOME", "STARPU_HOME", "HOME"}) {
    if (const auto home = read_variable(name)) return fs::absolute(*home, ignored) / ".starpu" / "sampling";
  }
  return std::nullopt;
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
    entries.push_back(entry->path());
  return entries;
}

// Empty if it can't be read.
std::string text_of(const fs::path& file) {
  constexpr std::uintmax_t kLargest = 16 << 20;
  std::error_code error;
  std::ostringstream text;
  if (fs::file_size(file, error) <= kLargest) text << std::ifstream(file).rdbuf();
  return text.str();
}

bool write_text(const fs::path& file, const std::string& text) {
  std::ofstream stream(file);
  if (stream << text << std::flush) return true;
  std::error_code ignored;
  fs::remove(file, ignored);
  return false;
}

// By their paths within the cache.
std::map<fs::path, std::string> whole_files_in(const fs::path& cache, const std::string& host) {
  std::map<fs::path, std::string> files;
  std::map<std::string, std::string> bus;
  for (const char* extension :
       {"config", "affinity", "latency", "bandwidth", "platform.xml", "platform.v4.xml"}) {
    const fs::path name = fs::path(kBusFolder) / (host + '.' + extension);
    if (std::string text = text_of(cache / name); !text.empty()) files[name] = bus[extension] = text;
  }
  if (!are_whole_bus_files(bus)) files.clear();
  for (const fs::path& file : entries_of(cache / kModelFolder)) {
    if (!file.string().ends_with('.' + host)) continue;
    if (std::string text = text_of(file); is_whole_model(text)) files[kModelFolder / file.filename()] = text;
  }
  return files;
}

// StarPU reads its measurements back as soon as it has written them.
bool has_room(const fs::path& folder) {
  constexpr std::uintmax_t kAllFilesBytes = 256 << 10;
  constexpr std::size_t kBusFileBytes = 2048;  // a trial finds a quota, or a limit on a file's size
  std::error_code ignored;
  return fs::space(folder, ignored).available >= kAllFilesBytes &&
         write_text(folder / "room", std::string(kBusFileBytes, ' '));
}

int open_locked(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (descriptor < 0 || flock(descriptor, LOCK_EX | LOCK_NB) == 0) return descriptor;
  close(descriptor);
  return -1;
}

// A folder is locked before anything is put in it, so an empty one may be just new.
void remove_if_abandoned(const fs::path& folder) {
  std::error_code ignored;
  if (fs::is_empty(folder, ignored)) return;
  const int lock = open_locked(folder);
  if (lock < 0) return;
  fs::remove_all(folder, ignored);
  close(lock);
}

}  // namespace

WorkFolder::WorkFolder(const std::optional<fs::path>& near, const std::string& host) {
  // With the host, since locks may not reach across a network.
  const std::string prefix = ".scree-" + host.substr(0, 24) + '-';
  if (near && make_in(*near, prefix)) return;
  for (const std::string& parent : {read_variable("TMPDIR").value_or("/tmp"), {"/tmp"}, {"/dev/shm"}}) {
    if (make_in(parent, prefix)) return;
  }
  throw std::runtime_error(
      "StarPU needs a folder with room for its files: name one in STARPU_PERF_MODEL_DIR, or raise ulimit "
      "-f.");
}

bool WorkFolder::make_in(const fs::path& parent, const std::string& prefix) {
  // StarPU builds its paths in buffers of 256 characters.
  constexpr std::size_t kLongestPath = 128;
  std::error_code ignored;
  std::string name = fs::absolute(parent, ignored) / (prefix + "XXXXXX");
  for (const fs::path& entry : entries_of(parent)) {
    const std::string other = entry.filename();
    if (other.starts_with(prefix) && other.size() == prefix.size() + 6) remove_if_abandoned(entry);
  }
  if (name.size() > kLongestPath || mkdtemp(name.data()) == nullptr) return false;
  lock_ = open_locked(name);
  path_ = name;
  if (has_room(path_)) return true;
  fs::remove_all(path_, ignored);
  close(lock_);
  return false;
}

WorkFolder::~WorkFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  close(lock_);
}

ModelCache::ModelCache(const std::string& host)
    : host_(host),
      cache_(usual_cache()),
      folder_(
          [this] {
            std::error_code ignored;
            if (cache_) fs::create_directories(*cache_, ignored);
            return cache_;
          }(),
          host) {
  make_folders();
  if (cache_) take_in(*cache_);
  std::istringstream others(read_variable("STARPU_PERF_MODEL_PATH").value_or(""));
  for (std::string other; std::getline(others, other, ':');) take_in(other);
}

void ModelCache::make_folders() const {
  std::error_code ignored;
  for (const char* folder : {kBusFolder, kModelFolder}) fs::create_directories(path() / folder, ignored);
}

void ModelCache::take_in(const fs::path& cache) {
  for (const auto& [name, text] : whole_files_in(cache, host_)) {
    if (shared_.try_emplace(name, text).second) write_text(path() / name, text);
  }
}

void ModelCache::publish() noexcept try {
  if (!cache_) return;
  for (const auto& [name, text] : whole_files_in(path(), host_)) {
    if (shared_[name] != text) publish(name, shared_[name] = text);
  }
} catch (const std::exception&) {  // the next run calibrates again
}

void ModelCache::publish(const fs::path& name, const std::string& text) {
  const fs::path target = *cache_ / name;
  const fs::path beside = target.parent_path() / path().filename();
  fs::create_directories(target.parent_path());
  if (!write_text(beside, text)) return;
  std::error_code error;
  fs::rename(beside, target, error);
  if (error) fs::remove(beside, error);
}

}  // namespace scree::runtime
