#include "scree/io/trace_sort.hpp"

#include <algorithm>
#include <queue>

namespace scree::io {
namespace {

constexpr Index kRunsPerMerge = 64;

// Reads records [first, last) of a spool, of which there is at least one.
class RunCursor {
 public:
  RunCursor(const TraceSpool& spool, Index first, Index last) : spool_(&spool), next_(first), last_(last) {
    refill();
  }

  const TraceRecord& record() const { return block_[place_]; }
  bool advance() { return ++place_ < block_.size() || refill(); }

 private:
  bool refill() {
    block_.resize(std::min(TraceSpool::kBlockRecords, last_ - next_));
    spool_->read(next_, block_);
    next_ += std::ssize(block_);
    place_ = 0;
    return !block_.empty();
  }

  const TraceSpool* spool_;
  Index next_;
  Index last_;
  std::vector<TraceRecord> block_;
  std::size_t place_ = 0;
};

}  // namespace

void TraceSorter::add(const TraceRecord& record) {
  unsorted_.push_back(record);
  if (std::ssize(unsorted_) == run_records_) spill();
}

void TraceSorter::drain(const Visit& visit) {
  spill();
  for (; runs_->size() > run_records_ * kRunsPerMerge; run_records_ *= kRunsPerMerge) {
    auto longer_runs = std::make_unique<TraceSpool>();
    std::vector<TraceRecord> block;
    const auto keep = [&](const TraceRecord& record) {
      block.push_back(record);
      if (std::ssize(block) < TraceSpool::kBlockRecords) return;
      longer_runs->append(block);
      block.clear();
    };
    const Index merged_records = run_records_ * kRunsPerMerge;
    for (Index first = 0; first < runs_->size(); first += merged_records)
      merge(*runs_, first, std::min(first + merged_records, runs_->size()), keep);
    longer_runs->append(block);
    runs_ = std::move(longer_runs);
  }
  merge(*runs_, 0, runs_->size(), visit);
}

void TraceSorter::spill() {
  std::sort(unsorted_.begin(), unsorted_.end(), before_);
  runs_->append(unsorted_);
  unsorted_.clear();
}

void TraceSorter::merge(const TraceSpool& runs, Index first, Index last, const Visit& visit) const {
  std::vector<RunCursor> cursors;
  for (Index run = first; run < last; run += run_records_)
    cursors.emplace_back(runs, run, std::min(run + run_records_, last));

  const auto later = [this](const RunCursor* a, const RunCursor* b) {
    return before_(b->record(), a->record());
  };
  std::priority_queue<RunCursor*, std::vector<RunCursor*>, decltype(later)> heads(later);
  for (RunCursor& cursor : cursors) heads.push(&cursor);
  while (!heads.empty()) {
    RunCursor* earliest = heads.top();
    heads.pop();
    visit(earliest->record());
    if (earliest->advance()) heads.push(earliest);
  }
}

}  // namespace scree::io
