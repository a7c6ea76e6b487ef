#include "scree/wave/recording.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <stdexcept>
#include <vector>

namespace scree::wave {
namespace {

[[noreturn]] void fail() {
  throw std::runtime_error(
      fmt::format("Can't keep the probes' samples in a temporary file (TMPDIR picks the folder): {}.",
                  std::strerror(errno)));
}

// std::tmpfile would ignore TMPDIR.
std::FILE* open_nameless() {
  std::error_code ignored;
  std::string name = std::filesystem::temp_directory_path(ignored) / "scree-XXXXXX";
  const int descriptor = ignored ? -1 : mkstemp(name.data());
  if (descriptor < 0) fail();
  unlink(name.c_str());
  std::FILE* file = fdopen(descriptor, "w+b");
  if (file == nullptr) fail();
  return file;
}

}  // namespace

Recording::Recording(Index probes) : probes_(probes), file_(open_nameless(), std::fclose) {}

void Recording::append(View<const double> samples) {
  for (Index row = 0; row < samples.height(); ++row) {
    if (std::fwrite(samples.row(row), sizeof(double) * probes_, 1, file_.get()) != 1) fail();
  }
  steps_ += samples.height();
}

void Recording::for_each_block(Index first, Index count,
                               const std::function<void(View<const double>)>& take) const {
  constexpr Index kSamplesPerBlock = Index{1} << 14;
  const Index row_bytes = probes_ * Index{sizeof(double)};
  const Index block_rows = divide_up(kSamplesPerBlock, probes_);
  std::vector<double> block(block_rows * probes_);
  if (std::fflush(file_.get()) != 0) fail();
  for (Index top = first; top < first + count; top += block_rows) {
    const Index rows = std::min(block_rows, first + count - top);
    if (pread(fileno(file_.get()), block.data(), rows * row_bytes, top * row_bytes) != rows * row_bytes)
      fail();
    take({block.data(), {probes_, rows}});
  }
}

Rows Recording::rows() const {
  static constexpr Index kRowsAtOnce = 1024;
  return {{probes_, steps_},
          sizeof(double),
          [this, first = Index{0}, held = std::vector<double>()](Index row) mutable -> RawView {
            if ((row - first) * probes_ >= std::ssize(held)) {
              first = row;
              held.clear();
              for_each_block(row, std::min(kRowsAtOnce, steps_ - row), [&](View<const double> block) {
                held.insert(held.end(), block.row(0), block.row(block.height()));
              });
            }
            return View(&held[(row - first) * probes_], Extent{probes_, 1});
          }};
}

}  // namespace scree::wave
