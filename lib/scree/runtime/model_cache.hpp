// StarPU's cache of performance models and bus measurements. StarPU writes it in place and aborts on a file
// that is not whole, so it gets a private copy of the whole files, and they go back by renaming.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace scree::runtime {

// A folder that goes with this object. One that a killed process left is removed by the next.
class WorkFolder {
 public:
  // In the first of `near`, TMPDIR, /tmp and /dev/shm that has room. Throws std::runtime_error.
  WorkFolder(const std::optional<std::filesystem::path>& near, const std::string& host);
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  bool make_in(const std::filesystem::path& parent, const std::string& prefix);

  std::filesystem::path path_;
  int lock_ = -1;
};

class ModelCache {
 public:
  // `host` is the name that StarPU gives its files.
  explicit ModelCache(const std::string& host);

  // What StarPU is to take for its cache.
  const std::filesystem::path& path() const { return folder_.path(); }

  // StarPU aborts if its folders have gone, as when the user clears the cache during a run.
  void make_folders() const;
  // Copies back what StarPU has written, if it is whole. A failure only costs a later calibration.
  void publish() noexcept;

 private:
  void take_in(const std::filesystem::path& cache);
  void publish(const std::filesystem::path& name, const std::string& text);

  const std::string host_;
  const std::optional<std::filesystem::path> cache_;
  const WorkFolder folder_;
  std::map<std::filesystem::path, std::string> shared_;  // the texts that the cache is known to have
};

}  // namespace scree::runtime
