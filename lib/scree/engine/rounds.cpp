#include "scree/engine/rounds.hpp"

#include <utility>

namespace scree::engine {

Rounds::Rounds(Index tiles, Index most_in_flight)
    : woken_for_(tiles, {-1, -1}), most_in_flight_(most_in_flight) {}

bool Rounds::wake(TileTaskId task) {
  if (std::exchange(woken_for_[task.tile][task.round % 2], task.round) == task.round) return false;
  ++tally(task.round).woken;
  if (task.round <= oldest_ + 1) {
    ready_.push_back(task);
  } else {
    held_.push_back(task);
  }
  return true;
}

std::optional<TileTaskId> Rounds::take() {
  if (ready_.empty() || in_flight_ == most_in_flight_) return std::nullopt;
  const TileTaskId task = ready_.front();
  ready_.pop_front();
  ++in_flight_;
  return task;
}

Index Rounds::lengthen(Index round, Index steps) {
  const Index more = std::max<Index>(0, steps - tally(round).steps);
  tally(round).steps += more;
  return more;
}

void Rounds::finish(TileTaskId task) {
  --in_flight_;
  ++tally(task.round).finished;
  end_rounds();
}

void Rounds::release(Index round) {
  tally(round).hold = Hold::released;
  end_rounds();
}

void Rounds::end_rounds() {
  const auto has_ended = [](const Tally& round) {
    return round.finished == round.woken &&
           (round.hold == Hold::never ? round.woken > 0 : round.hold == Hold::released);
  };
  while (has_ended(tally(oldest_))) {
    tally(oldest_++) = {};
    ready_.insert(ready_.end(), held_.begin(), held_.end());
    held_.clear();
  }
}

}  // namespace scree::engine
