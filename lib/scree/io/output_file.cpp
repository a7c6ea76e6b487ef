#include "scree/io/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cctype>
#include <cerrno>
#include <cstring>
#include <random>

#include "scree/geometry/error.hpp"

namespace scree::io {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kReadWrite = 0666;

std::string complaint(const fs::path& path, std::string_view reason) {
  if (is_standard_stream(path)) return fmt::format("Can't write to standard output: {}.", reason);
  return fmt::format("Can't write '{}': {}.", path.string(), reason);
}

// A file with no name leaves nothing behind, however the process ends.
int open_unnamed([[maybe_unused]] const fs::path& directory) {
#ifdef O_TMPFILE
  if (access("/proc/self/fd", X_OK) == 0)
    return open(directory.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kReadWrite);
#endif
  return -1;
}

}  // namespace

OutputFile::OutputFile(const fs::path& path) : path_(path) {
  if (is_standard_stream(path)) {
    open_standard_output();
    return;
  }
  std::error_code error;
  target_ = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error) throw InputError(complaint(path, error.message()));
  struct stat older {};
  const bool replaces = stat(target_.c_str(), &older) == 0;
  if (replaces && !S_ISREG(older.st_mode)) throw InputError(complaint(path, "it is not a regular file"));
  if (replaces ? access(target_.c_str(), W_OK) != 0 : errno != ENOENT) {
    throw InputError(complaint(path, std::strerror(errno)));
  }

  temporary_ = target_.parent_path() / fmt::format(".scree-{}-{:x}", getpid(), std::random_device()());
  int descriptor = open_unnamed(target_.parent_path());
  if (descriptor < 0) {
    descriptor = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, kReadWrite);
    if (descriptor < 0 && (errno == ENOSPC || errno == EDQUOT || errno == EIO || errno == EMFILE)) fail();
    if (descriptor < 0) throw InputError(complaint(path, std::strerror(errno)));
    temporary_exists_ = true;
  }
  // If a standard stream is closed, the file may have got its descriptor, and would then receive all that the
  // program prints. Move it to a higher one.
  if (const int stream = descriptor; stream <= STDERR_FILENO) {
    descriptor = fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(stream);
  }
  if (replaces) fchmod(descriptor, older.st_mode & ACCESSPERMS);
  file_.reset(fdopen(descriptor, "wb"));
  if (!file_) fail();
}

void OutputFile::open_standard_output() {
  std::fflush(stdout);  // what was printed before comes first
  const int descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (descriptor < 0) fail();
  file_.reset(fdopen(descriptor, "wb"));
  if (file_) return;
  close(descriptor);
  throw std::runtime_error(complaint(path_, "it is not open for writing"));
}

OutputFile::~OutputFile() {
  if (temporary_exists_) unlink(temporary_.c_str());
}

void OutputFile::write(std::span<const std::byte> bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail();
}

void OutputFile::commit() {
  if (std::fflush(file_.get()) != 0) fail();
  if (is_standard_stream(path_)) return;
  if (fsync(descriptor()) != 0) fail();
  if (!temporary_exists_) {
    const std::string unnamed = fmt::format("/proc/self/fd/{}", descriptor());
    if (linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
    temporary_exists_ = true;
  }
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_exists_ = false;
}

void OutputFile::fail() const { throw std::runtime_error(complaint(path_, std::strerror(errno))); }

void check_takes_binary(const fs::path& path) {
  if (is_standard_stream(path) && isatty(STDOUT_FILENO) != 0)
    throw InputError(
        complaint(path, "it is a terminal, and the format is binary; redirect it or name a file"));
}

std::string extension_of(const fs::path& path) {
  std::string extension = path.extension().string();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return extension;
}

}  // namespace scree::io
