// Keeps a stream on disk, since the readers go through a file more than once.
#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>

namespace scree::io {

// A temporary file under TMPDIR. It has no name there, so it goes however the process ends. Throws
// std::runtime_error.
class Spool {
 public:
  Spool();

  void write(std::span<const std::byte> bytes);

  // Opens what has been written so far, in this process and while the spool lives.
  std::filesystem::path path() const;

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path folder_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

// All that is left of standard input.
Spool spool_standard_input();

}  // namespace scree::io
