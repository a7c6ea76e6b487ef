#include "apps/common/file_roles.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include "scree/geometry/error.hpp"
#include "scree/io/output_file.hpp"

namespace scree::apps {
namespace {

namespace fs = std::filesystem;
using Use = FileRoles::Use;

// Through every link, even one whose target is still to be written.
fs::path resolved(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  path = fs::absolute(path, error);
  for (int links = 0; links < kMostLinks && !fs::exists(path, error) && fs::is_symlink(path, error); ++links)
    path = path.parent_path() / fs::read_symlink(path, error);
  fs::path plain = fs::weakly_canonical(path, error);
  if (error) return path;
  return plain.has_filename() ? plain : plain.parent_path();
}

// Hard links and mounts give one file several paths.
bool is_same(const fs::path& one, const fs::path& other) {
  std::error_code ignored;
  return one == other || fs::equivalent(one, other, ignored);
}

bool covers(const Use& use, const fs::path& file) {
  if (!use.pattern) {
    const fs::path own = resolved(use.path);
    return is_same(own, file) ||
           (own.filename() == file.filename() && is_same(own.parent_path(), file.parent_path()));
  }
  return fnmatch(use.pattern->c_str(), file.filename().c_str(), 0) == 0 &&
         is_same(resolved(use.path.parent_path() / "."), file.parent_path());
}

bool may_share(const Use& one, const Use& other) {
  const auto are = [&](Role first, Role second) {
    return (one.role == first && other.role == second) || (one.role == second && other.role == first);
  };
  const auto only_reads = [](Role role) {
    return role == Role::start || role == Role::shape || role == Role::resumed;
  };
  const bool same_bytes = one.flag == other.flag && one.pattern.has_value() == other.pattern.has_value() &&
                          io::extension_of(one.path) == io::extension_of(other.path);
  return same_bytes || (only_reads(one.role) && only_reads(other.role)) || are(Role::start, Role::result) ||
         are(Role::resumed, Role::checkpoint);
}

}  // namespace

void FileRoles::add(const std::string& flag, Role role, const fs::path& path) {
  if (!io::is_standard_stream(path)) {
    uses_.push_back({flag, role, path});
  } else if (role == Role::start || role == Role::shape) {
    uses_.push_back({flag, role, "/dev/stdin"});
  }
}

void FileRoles::add_series(const std::string& flag, Role role, const fs::path& sample,
                           const std::string& pattern) {
  uses_.push_back({flag, role, sample, pattern});
}

void FileRoles::check() const {
  std::vector<Use> uses = uses_;
  for (const char* stream : {"/dev/stdout", "/dev/stderr"}) {
    if (std::error_code ignored; fs::is_regular_file(stream, ignored))
      uses.push_back({"the shell's redirection", Role::record, stream});
  }
  for (auto one = uses.begin(); one != uses.end(); ++one) {
    for (auto other = one + 1; other != uses.end(); ++other) {
      if (may_share(*one, *other) ||
          !(covers(*one, resolved(other->path)) || covers(*other, resolved(one->path))))
        continue;
      throw InputError(fmt::format("{} and {} name the same file, '{}'; give each its own.", one->flag,
                                   other->flag, (one->pattern ? other : one)->path.string()));
    }
  }
}

std::string as_pattern(const std::string& text) {
  std::string pattern;
  for (const char letter : text) pattern += {'\\', letter};
  return pattern;
}

std::string digits_pattern(std::size_t count) {
  std::string pattern;
  while (count-- > 0) pattern += "[0-9]";
  return pattern;
}

}  // namespace scree::apps
