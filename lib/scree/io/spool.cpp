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

Spool::Spool() {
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

std::filesystem::path Spool::path() const {
  if (std::fflush(file_.get()) != 0) fail();
  return fmt::format("/proc/self/fd/{}", fileno(file_.get()));
}

void Spool::fail() const {
  throw std::runtime_error(
      fmt::format("Can't keep a copy of the input in '{}' (TMPDIR picks the folder): {}.", folder_.string(),
                  std::strerror(errno)));
}

Spool spool_standard_input() {
  const auto unreadable = [] {
    return InputError(fmt::format("Can't read standard input: {}.", std::strerror(errno)));
  };
  // If it is closed, the spool would take its number and read itself.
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
