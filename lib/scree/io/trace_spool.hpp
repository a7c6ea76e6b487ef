// A trace's binary records, and the temporary files where they wait.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <span>

#include "scree/geometry/rect.hpp"

namespace scree::io {

// It has no padding, so every byte that is written or shipped has a value.
struct TraceRecord {
  // A transfer is a send joined to its receipt.
  enum class Kind : std::int32_t { lane, task, send, receipt, transfer };

  Kind kind = Kind::lane;
  std::int32_t rank = 0;    // of a lane, or the sender
  std::int32_t worker = 0;  // of a lane
  std::int32_t device = 0;  // a place in the log's names
  std::int32_t kernel = 0;  // the same
  std::int32_t receiver = 0;
  double start = 0;
  double end = 0;
  Index round = -1;
  Index key = 0;
  Index bytes = 0;
  Rect tile{};
};

// Records in a nameless file under TMPDIR. Failures throw std::runtime_error.
class TraceSpool {
 public:
  static constexpr Index kBlockRecords = 1024;

  TraceSpool();
  TraceSpool(const TraceSpool&) = delete;
  TraceSpool& operator=(const TraceSpool&) = delete;
  ~TraceSpool();

  // Several threads may append at once, while none reads.
  void append(std::span<const TraceRecord> records);

  Index size() const { return size_; }
  void read(Index first, std::span<TraceRecord> records) const;
  void for_each_block(const std::function<void(std::span<const TraceRecord>)>& visit) const;

 private:
  int descriptor_;
  std::atomic<Index> size_ = 0;
};

}  // namespace scree::io
