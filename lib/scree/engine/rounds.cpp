#include "scree/engine/rounds.hpp"

#include <utility>

namespace scree::engine {

Rounds::Rounds(Index tiles, Index most_in_flight, Index at_once, Neighbours neighbours)
    : neighbours_(std::move(neighbours)),
      most_in_flight_(most_in_flight),
      at_once_(std::clamp<Index>(at_once, 2, kMostAtOnce)) {
  TileState asleep{};
  asleep.woken.fill(-1);
  tiles_.assign(tiles, asleep);
}

bool Rounds::wake(TileTaskId task) {
  if (std::exchange(tiles_[task.tile].woken[task.round % kKept], task.round) == task.round) return false;
  ++tally(task.round).woken;
  if (!try_to_queue(task)) tally(task.round).waiting.push_back(task.tile);
  return true;
}

// Whether it has been submitted, or will never be.
bool Rounds::is_settled(TileTaskId task) const {
  return task.round < oldest_ || tiles_[task.tile].submitted >= task.round ||
         (task.round == oldest_ && !is_woken(task));
}

bool Rounds::try_to_queue(TileTaskId task) {
  if (tiles_[task.tile].queued >= task.round) return true;
  if (task.round >= oldest_ + at_once_) return false;
  const auto is_clear = [&](Index tile) { return is_settled({tile, task.round - 1}); };
  if (neighbours_ && !(is_clear(task.tile) && std::ranges::all_of(neighbours_(task.tile), is_clear)))
    return false;
  tiles_[task.tile].queued = task.round;
  ready_.push_back(task);
  return true;
}

std::optional<TileTaskId> Rounds::take() {
  if (ready_.empty() || in_flight_ == most_in_flight_) return std::nullopt;
  const TileTaskId task = ready_.front();
  ready_.pop_front();
  ++in_flight_;
  return task;
}

void Rounds::submitted(TileTaskId task) {
  if (!neighbours_ || tiles_[task.tile].submitted >= task.round) return;
  tiles_[task.tile].submitted = task.round;
  const auto go_on = [&](Index tile) {
    if (is_woken({tile, task.round + 1})) try_to_queue({tile, task.round + 1});
  };
  go_on(task.tile);
  std::ranges::for_each(neighbours_(task.tile), go_on);
}

Index Rounds::lengthen(Index round, Index steps) {
  const Index more = std::max<Index>(0, steps - tally(round).steps);
  tally(round).steps += more;
  return more;
}

void Rounds::finish(TileTaskId task) {
  submitted(task);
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
    for (Index round = oldest_; round < oldest_ + at_once_; ++round)
      std::erase_if(tally(round).waiting, [&](Index tile) { return try_to_queue({tile, round}); });
  }
}

}  // namespace scree::engine
