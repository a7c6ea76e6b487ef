// The avalanche with the most topplings; of equals, the earliest.
#pragma once

#include <mutex>

#include "codelets/avalanche/dynamics.hpp"
#include "scree/avalanche/experiment.hpp"
#include "scree/geometry/grid.hpp"
#include "scree/runtime/ranks.hpp"

namespace scree::avalanche {

inline bool beats(const Drop& drop, const Drop& other) {
  const Index lead = drop.avalanche.topplings - other.avalanche.topplings;
  return lead > 0 || (lead == 0 && drop.number < other.number);
}

class Largest {
 public:
  static constexpr Drop kNone{INT64_MAX, {}, {}};

  explicit Largest(Extent cells) : cells_(cells), buffer_(round_up(2 * cells.cells(), 8)) {}

  // From any thread, right after the drop. Returns the largest so far.
  Drop offer(const Drop& drop, std::byte* pile, Dynamics& dynamics);
  // Gives every rank the largest of all.
  void agree(const runtime::Ranks& ranks);

  const Drop& drop() const { return drop_; }
  View<std::uint16_t> odometer() const { return {reinterpret_cast<std::uint16_t*>(buffer_.data()), cells_}; }

  // The drop and the odometer as words, which is how they are sent and saved.
  std::span<Index> drop_words() { return {reinterpret_cast<Index*>(&drop_), sizeof(Drop) / sizeof(Index)}; }
  std::span<std::uint64_t> odometer_words() const;

 private:
  Extent cells_;
  Buffer buffer_;
  Drop drop_ = kNone;
  std::mutex mutex_;
};

}  // namespace scree::avalanche
