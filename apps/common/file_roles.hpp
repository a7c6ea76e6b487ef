// Refuses a run that would use one file for two purposes, and so lose what it holds.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace scree::apps {

enum class Role {
  start,  // read before the run, and may be replaced by a result
  shape,  // only read
  result,
  resumed,  // may be replaced by the next checkpoint
  checkpoint,
  record,  // a trace, timings, frames: anything else that is written
};

class FileRoles {
 public:
  // For a file that is read, `-` is whatever standard input leads to. Otherwise it is left out.
  void add(const std::string& flag, Role role, const std::filesystem::path& path);
  // For the files in one folder whose names fit a shell pattern. `sample` is one of them.
  void add_series(const std::string& flag, Role role, const std::filesystem::path& sample,
                  const std::string& pattern);

  // Also looks at where the standard streams lead. Throws InputError.
  void check() const;

  struct Use {
    std::string flag;
    Role role;
    std::filesystem::path path;
    std::optional<std::string> pattern = {};
  };

 private:
  std::vector<Use> uses_;
};

// The pattern that fits just this text, and the one for that many digits.
std::string as_pattern(const std::string& text);
std::string digits_pattern(std::size_t count);

}  // namespace scree::apps
