// Turns a trace's binary records into the Paje format, as ViTE and pj_dump read it.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "scree/io/spool.hpp"
#include "scree/io/task_details.hpp"

namespace scree::io {

// One event of a trace. The struct has no padding, so it can be written and sent between ranks as raw bytes.
struct TraceRecord {
  // A `lane` only says that a worker exists. A `send` and a `receipt` are the two ends of a transfer, and a
  // `copy` goes from the memory that `device` names to the one that `kernel` names.
  enum class Kind : std::int32_t { lane, task, send, receipt, copy };

  Kind kind = Kind::lane;
  std::int32_t rank = 0;  // the worker's rank, or the sender of a transfer
  std::int32_t worker = 0;
  std::int32_t device = 0;  // an index into the log's list of names
  std::int32_t kernel = 0;  // an index into the same list
  std::int32_t receiver = 0;
  double start = 0;
  double end = 0;
  Index round = -1;
  Index key = 0;
  Index bytes = 0;
  Rect tile{};
  TaskDetails details = {};                 // of a send or a receipt, only the id
  std::array<std::int32_t, 16> after = {};  // how much lower each id is than its own; then zeros
};

// Reads a spool that holds only TraceRecords, in blocks of at most 1024.
void for_each_record_block(const Spool& records,
                           const std::function<void(std::span<const TraceRecord>)>& visit);

// `records` may be in any order, and refer to `names` for their devices and kernels. Their times are in
// seconds; the file's are in milliseconds.
void write_paje_file(const std::filesystem::path& path, const Spool& records,
                     const std::vector<std::string>& names);

}  // namespace scree::io
