// The avalanche with the most topplings; of equals, the earliest.
#pragma once

#include <mutex>

#include "scree/avalanche/experiment.hpp"
#include "scree/engine/watch.hpp"

namespace scree::avalanche {

inline bool beats(const Drop& drop, const Drop& other) {
  const Index lead = drop.avalanche.topplings - other.avalanche.topplings;
  return lead > 0 || (lead == 0 && drop.number < other.number);
}

class Largest {
 public:
  static constexpr Drop kNone{INT64_MAX, {}, {}};

  // It is part of the watch's checkpoints.
  Largest(Extent cells, const engine::Watch& watch);

  // From any thread, right after the drop. Returns the largest so far.
  Drop offer(const Drop& drop, Block* pile, Workspace& workspace);
  // Gives every rank the largest of all.
  void agree(const runtime::Ranks& ranks);

  const Drop& drop() const { return drop_; }
  View<std::uint16_t> odometer() const { return {reinterpret_cast<std::uint16_t*>(buffer_.data()), cells_}; }

 private:
  // The odometer, as ranks and checkpoints take it.
  std::span<std::uint64_t> words() const;

  Extent cells_;
  Buffer buffer_;
  Drop drop_ = kNone;
  std::mutex mutex_;
  engine::Kept kept_drop_;
  engine::Kept kept_odometer_;
};

}  // namespace scree::avalanche
