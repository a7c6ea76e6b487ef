// What each worker did and when, kept on disk until it is written as a Paje file.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "scree/io/task_details.hpp"

namespace scree::io {

struct TraceLane {
  Index rank = 0;
  std::string device;  // "cpu", "opencl0", "cuda0", "openmp"
  Index worker = 0;
};

// Its memory does not grow with the events: they wait in nameless files under TMPDIR. Times are in seconds,
// from any origin that the ranks share.
class TraceLog {
 public:
  // Throws std::runtime_error if TMPDIR can't be written.
  TraceLog();
  TraceLog(const TraceLog&) = delete;
  TraceLog& operator=(const TraceLog&) = delete;
  ~TraceLog();

  // These five are thread-safe, and take events in any order. Since they run in C callbacks, a failure such
  // as a full disk is thrown later, by `export_to` or `write_paje`.

  // `tile` is empty and `round` is -1 if there is none.
  void add_task(const TraceLane& lane, std::string_view kernel, double start, double end, Rect tile,
                Index round, const TaskDetails& details = {}, std::span<const Index> after = {}) noexcept;
  // Gives a worker a lane in the trace even if it runs no task.
  void add_lane(const TraceLane& lane) noexcept;
  // (from, to, key) identifies one transfer. It appears in the trace only if both its send and its receipt
  // are added. `task` wrote what is sent, and tasks name the receipt by its `id`.
  void add_send(Index from, Index to, Index key, double time, Index bytes, Index round,
                Index task = 0) noexcept;
  void add_receipt(Index from, Index to, Index key, double time, Index id = 0) noexcept;

  // Between two memories of a rank, such as "host" and "cuda0".
  void add_copy(Index rank, std::string_view from, std::string_view to, double start, double end, Index bytes,
                Index round) noexcept;

  // The functions below must not run at the same time as any other call on this log.

  // Passes the whole log to `sink` in chunks, none empty or over 1 MiB, for `import_chunk` on a machine of
  // the same byte order.
  void export_to(const std::function<void(std::span<const std::byte>)>& sink) const;
  // Merges another log into this one. Pass all of one log's chunks in order before those of the next.
  void import_chunk(std::span<const std::byte> chunk);

  // If this fails, it leaves no partial file.
  void write_paje(const std::filesystem::path& path) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace scree::io
