// Sorts more trace records than memory holds.
#pragma once

#include <memory>
#include <vector>

#include "scree/io/trace_spool.hpp"

namespace scree::io {

// An external merge sort: sorted runs go to a spool, and are merged a bounded number at a time.
class TraceSorter {
 public:
  using Order = bool (*)(const TraceRecord&, const TraceRecord&);
  using Visit = std::function<void(const TraceRecord&)>;

  explicit TraceSorter(Order before, Index run_records = Index{1} << 16)
      : before_(before), run_records_(run_records) {}

  void add(const TraceRecord& record);

  // Visits all that were added, in order. Call it once.
  void drain(const Visit& visit);

 private:
  void spill();
  void merge(const TraceSpool& runs, Index first, Index last, const Visit& visit) const;

  Order before_;
  Index run_records_;
  std::vector<TraceRecord> unsorted_;
  std::unique_ptr<TraceSpool> runs_ = std::make_unique<TraceSpool>();
};

}  // namespace scree::io
