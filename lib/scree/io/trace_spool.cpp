#include "scree/io/trace_spool.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <stdexcept>
#include <system_error>
#include <vector>

namespace scree::io {
namespace {

constexpr Index kTraceRecordBytes = sizeof(TraceRecord);

[[noreturn]] void fail_to_spool(int error) {
  throw std::runtime_error(
      fmt::format("Can't keep the trace in a temporary file (TMPDIR picks the folder): {}.",
                  std::generic_category().message(error)));
}

// std::tmpfile would ignore TMPDIR.
int open_spool() {
  std::error_code error;
  std::string name = std::filesystem::temp_directory_path(error) / "scree-trace-XXXXXX";
  if (error) fail_to_spool(error.value());
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) fail_to_spool(errno);
  unlink(name.c_str());
  return descriptor;
}

// pread and pwrite may each do only a part.
template <class Move, class Byte>
void move_all_bytes(Move move, int descriptor, std::span<Byte> bytes, Index offset) {
  while (!bytes.empty()) {
    const ssize_t moved = move(descriptor, bytes.data(), bytes.size(), offset);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) fail_to_spool(moved < 0 ? errno : EIO);
    bytes = bytes.subspan(moved);
    offset += moved;
  }
}

}  // namespace

TraceSpool::TraceSpool() : descriptor_(open_spool()) {}

TraceSpool::~TraceSpool() { close(descriptor_); }

void TraceSpool::append(std::span<const TraceRecord> records) {
  const Index first = size_.fetch_add(std::ssize(records));
  move_all_bytes(pwrite, descriptor_, std::as_bytes(records), first * kTraceRecordBytes);
}

void TraceSpool::read(Index first, std::span<TraceRecord> records) const {
  move_all_bytes(pread, descriptor_, std::as_writable_bytes(records), first * kTraceRecordBytes);
}

void TraceSpool::for_each_block(const std::function<void(std::span<const TraceRecord>)>& visit) const {
  std::vector<TraceRecord> block;
  for (Index first = 0; first < size(); first += kBlockRecords) {
    block.resize(std::min(kBlockRecords, size() - first));
    read(first, block);
    visit(block);
  }
}

}  // namespace scree::io
