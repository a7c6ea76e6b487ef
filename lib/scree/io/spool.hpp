// Temporary files, for data that is read back later and may be too large for memory.
#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "scree/geometry/rect.hpp"

namespace scree::io {

// A temporary file under TMPDIR that is written by appending. It has no name in that folder, so it disappears
// however the process ends. Failures, such as a full disk, throw std::runtime_error.
class Spool {
 public:
  Spool() : Spool("a copy of the input") {}
  // `contents` names the data in error messages, as in "Can't keep the trace in '/tmp'".
  explicit Spool(std::string contents);

  // Several threads may write at once; the bytes of each call stay together.
  void write(std::span<const std::byte> bytes);

  // The number of bytes written so far.
  Index size() const;
  // Fills `bytes` with what was written from `offset` on.
  void read(Index offset, std::span<std::byte> bytes) const;

  // A path that opens what has been written so far. It works only in this process, while the spool lives.
  std::filesystem::path path() const;

 private:
  int flushed_descriptor() const;
  [[noreturn]] void fail() const;

  std::string contents_;
  std::filesystem::path folder_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

// Copies the rest of standard input to disk, because the readers go through a file more than once.
Spool spool_standard_input();

}  // namespace scree::io
