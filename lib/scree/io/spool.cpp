#include "scree/io/spool.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "scree/geometry/error.hpp"

namespace scree::io {

// std::tmpfile would ignore TMPDIR.
Spool::Spool(std::string contents) : contents_(std::move(contents)) {
  const char* chosen = std::getenv("TMPDIR");
  folder_ = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  std::string name = folder_ / "scree-spool-XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) fail();
  unlink(name.c_str());
  file_.reset(fdopen(descriptor, "wb"));
  if (!file_) fail();
}

void Spool::write(std::span<const std::byte> bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail();
}

Index Spool::size() const { return lseek(flushed_descriptor(), 0, SEEK_CUR); }

void Spool::read(Index offset, std::span<std::byte> bytes) const {
  const ssize_t count = pread(flushed_descriptor(), bytes.data(), bytes.size(), offset);
  if (count == std::ssize(bytes)) return;
  if (count >= 0) errno = EIO;
  fail();
}

std::filesystem::path Spool::path() const { return fmt::format("/proc/self/fd/{}", flushed_descriptor()); }

int Spool::flushed_descriptor() const {
  if (std::fflush(file_.get()) != 0) fail();
  return fileno(file_.get());
}

void Spool::fail() const {
  throw std::runtime_error(fmt::format("Can't keep {} in '{}' (TMPDIR picks the folder): {}.", contents_,
                                       folder_.string(), std::strerror(errno)));
}

Spool spool_standard_input() {
  const auto unreadable = [] {
    return InputError(fmt::format("Can't read standard input: {}.", std::strerror(errno)));
  };
  // If standard input is closed, the spool's file would get descriptor 0, and the loop would read the spool.
  if (fcntl(STDIN_FILENO, F_GETFD) < 0) throw unreadable();
  Spool spool;
  std::vector<std::byte> block(std::size_t{1} << 16);
  while (const ssize_t count = read(STDIN_FILENO, block.data(), block.size())) {
    if (count < 0) throw unreadable();
    spool.write(std::span(block).first(count));
  }
  return spool;
}

}  // namespace scree::io
