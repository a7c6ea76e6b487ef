// Decides which tiles get a task in which round, and when each may be submitted.
//
// A tile gets a task in round r + 1 only if a task of round r wakes it. Data dependencies follow the order of
// submission, so its neighbours' tasks of round r must be submitted first. A neighbour that has none yet may
// still be woken, until round r - 1 has ended. Busy regions therefore run several rounds ahead, and only
// tiles beside sleeping ones wait for a round to end.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <optional>
#include <span>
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
  static constexpr Index kMostAtOnce = 4;
  // The tiles that share an edge's handle with a tile, on this rank.
  using Neighbours = std::function<std::span<const Index>(Index tile)>;

  // Two rounds run at once, and tasks must be submitted in the order in which they are taken.
  Rounds(Index tiles, Index most_in_flight) : Rounds(tiles, most_in_flight, 2, {}) {}
  // Tasks may be submitted in any order, but each must then be passed to `submitted`.
  Rounds(Index tiles, Index most_in_flight, Index at_once, Neighbours neighbours);

  // For round 0, before anything is taken; later, for the round after a task that has not yet finished.
  // Returns false if that task was woken already.
  bool wake(TileTaskId task);

  // Keeps a round that has not ended from ending, as an unfinished task of it would.
  void hold(Index round) { tally(round).hold = Hold::held; }
  void release(Index round);

  // The next task to submit, if any may be.
  std::optional<TileTaskId> take();
  void submitted(TileTaskId task);
  void finish(TileTaskId task);

  // A round lasts as long as its longest task. Returns by how many steps this one lengthens it.
  Index lengthen(Index round, Index steps);

  Index at_once() const { return at_once_; }
  Index rounds_ended() const { return oldest_; }
  Index tiles_in_oldest_round() const { return tally(oldest_).woken; }

 private:
  static constexpr Index kKept = kMostAtOnce + 1;  // rounds that can have woken tiles

  enum class Hold { never, held, released };
  struct Tally {
    Index woken = 0;
    Index finished = 0;
    Index steps = 0;
    Hold hold = Hold::never;
    std::vector<Index> waiting = {};  // tiles that could not be queued when they were woken
  };
  // The latest rounds.
  struct TileState {
    std::array<Index, kKept> woken;
    Index queued = -1;
    Index submitted = -1;
  };

  bool is_woken(TileTaskId task) const { return tiles_[task.tile].woken[task.round % kKept] == task.round; }
  bool is_settled(TileTaskId task) const;
  // Returns whether it has been queued, now or before.
  bool try_to_queue(TileTaskId task);
  void end_rounds();
  Tally& tally(Index round) { return tallies_[round % kKept]; }
  const Tally& tally(Index round) const { return tallies_[round % kKept]; }

  std::vector<TileState> tiles_;
  std::array<Tally, kKept> tallies_;
  std::deque<TileTaskId> ready_;
  Neighbours neighbours_;
  Index oldest_ = 0;
  Index in_flight_ = 0;
  Index most_in_flight_;
  Index at_once_;
};

}  // namespace scree::engine
