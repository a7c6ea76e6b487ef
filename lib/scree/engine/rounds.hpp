// Decides which tiles get a task in which round, and when each may be submitted.
//
// A tile gets a task in round r + 1 only if a task of round r wakes it. Data dependencies follow the order of
// submission, so all of round r must be submitted first, and that set is known once round r - 1 has ended.
// Two rounds therefore run at once, and nothing waits for a round to end unless it is two behind.
#pragma once

#include <array>
#include <deque>
#include <optional>
#include <vector>

#include "scree/geometry/rect.hpp"

namespace scree::engine {

// A tile has at most one task in a round.
struct TileTaskId {
  Index tile = 0;
  Index round = 0;
};

class Rounds {
 public:
  Rounds(Index tiles, Index most_in_flight);

  // For round 0, before anything is taken; later, for the round after a task that has not yet finished.
  // Returns false if that task was woken already.
  bool wake(TileTaskId task);

  // Keeps a round that has not ended from ending, as an unfinished task of it would.
  void hold(Index round) { tally(round).hold = Hold::held; }
  void release(Index round);

  // The next task to submit, if any may be.
  std::optional<TileTaskId> take();
  void finish(TileTaskId task);

  // A round lasts as long as its longest task. Returns by how many steps this one lengthens it.
  Index lengthen(Index round, Index steps);

  Index rounds_ended() const { return oldest_; }
  Index tiles_in_oldest_round() const { return tally(oldest_).woken; }

 private:
  enum class Hold { never, held, released };
  struct Tally {
    Index woken = 0;
    Index finished = 0;
    Index steps = 0;
    Hold hold = Hold::never;
  };
  void end_rounds();
  Tally& tally(Index round) { return tallies_[round % tallies_.size()]; }
  const Tally& tally(Index round) const { return tallies_[round % tallies_.size()]; }

  std::vector<std::array<Index, 2>> woken_for_;  // for each tile, its latest even and odd round
  std::array<Tally, 3> tallies_;
  std::deque<TileTaskId> ready_;
  std::vector<TileTaskId> held_;  // two rounds after the oldest
  Index oldest_ = 0;
  Index in_flight_ = 0;
  Index most_in_flight_;
};

}  // namespace scree::engine
