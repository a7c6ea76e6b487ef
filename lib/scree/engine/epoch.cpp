#include "scree/engine/epoch.hpp"

#include <bit>
#include <cmath>
#include <cstdio>
#include <numeric>

namespace scree::engine {

namespace {

// A thread takes only so many from the queue at a time, so that the first of many start soon, and others
// share the rest.
constexpr std::size_t kTasksAtATime = 4;

}  // namespace

Index magnitude(Index value) { return static_cast<Index>(std::bit_width<std::uint64_t>(value)); }

Epoch::Epoch(GraphState& state, Index steps, const Controls& controls)
    : state_(state),
      controls_(controls),
      steps_asked_(steps),
      rounds_(tiling_.size(), kInFlightPerWorker * state.session.workers(), setup_.plan.rounds_at_once,
              [this](Index tile) { return tiles_.neighbours_of(tile); }),
      limit_(steps) {
  if (state.transfers)
    exchange_.emplace(state.transfers->links, setup_.forms.exchange(), rounds_, *state.transfers);
}

template <class Action>
void Epoch::attempt(const Action& action) noexcept {
  try {
    if (!failed_) action();
  } catch (...) {
    if (!failed_.exchange(true)) failure_ = std::current_exception();
  }
}

template <class Action>
void Epoch::keep_books(const Action& action) noexcept try {
  action();
} catch (const std::exception& error) {
  attempt([] { throw; });
  if (!exchange_) return;
  // The other ranks would wait for ever for messages that can no longer be sent.
  std::fprintf(stderr, "Scree, on rank %ld: %s\n", static_cast<long>(ranks_.rank()), error.what());
  ranks_.network()->abort(1);
}

void Epoch::update(CombiningQueue::Change change) noexcept {
  keep_books([&] {
    while (change) {
      Errands errands;
      queue_.post(
          std::exchange(change, {}), [this](const CombiningQueue::Change& one) { keep_books(one); },
          [&] { keep_books([&] { settle(errands); }); });
      std::vector<TileTaskId> ids;
      for (Claimed& claimed : errands.tasks) {
        ids.push_back(claimed.id);
        submit(std::move(claimed));
      }
      for (runtime::Transfer& receipt : errands.receipts) receive(std::move(receipt));
      if (ids.empty()) return;
      change = [this, ids = std::move(ids)] {
        for (const TileTaskId id : ids) note_submitted(id);
      };
    }
  });
}

void Epoch::settle(Errands& errands) {
  if (failed_ || (controls_.wants_pause && controls_.wants_pause())) stop_soon();
  if (exchange_) {
    exchange_->advance();
    std::ranges::move(state_.transfers->flush(), std::back_inserter(errands.receipts));
  }
  while (steps_reached_ < std::min(limit_, rounds_.rounds_ended() * depth_)) {
    steps_reached_ = std::min(limit_, steps_reached_ + depth_);
    attempt([this] { setup_.kernel.reached(state_.steps_taken + steps_reached_); });
  }
  steps_to_report_.store(exchange_ ? steps_reached_ : steps_changed_, std::memory_order_relaxed);
  tiles_to_report_.store(rounds_.tiles_in_oldest_round(), std::memory_order_relaxed);
  for (std::optional<TileTaskId> id; errands.tasks.size() < kTasksAtATime && (id = rounds_.take());)
    errands.tasks.push_back(claim(*id));
}

void Epoch::receive(runtime::Transfer receipt) {
  receipt.then = [this, peer = receipt.peer] {
    update([this, peer] {
      exchange_->read(peer, state_.transfers->activity_from(peer), [this](TileTaskId id) { wake(id); });
      if (exchange_->stop_round() < INT64_MAX) stop_soon();
    });
  };
  group_->receive(std::move(receipt));
}

Outcome Epoch::run(bool on_caller) {
  tiles_.restart_rounds();
  on_caller_ = on_caller;
  {
    runtime::TaskGroup group(state_.session, on_caller);
    group_ = &group;
    if (exchange_) state_.transfers->begin_epoch(group, state_.rounds_taken);
    update([this] {
      for (const Index tile : state_.awake) wake({tile, 0});
    });
    group.wait([this] { report_progress(); });
  }
  ranks_.together([this] {
    if (failure_) std::rethrow_exception(failure_);
  });
  return conclude();
}

void Epoch::report_progress() {
  if (!controls_.progress) return;
  attempt([&] { controls_.progress({steps_to_report_, tiles_to_report_, tiling_.size()}); });
}

Outcome Epoch::conclude() {
  if (exchange_) {
    steps_of_round_.resize(ranks_.maximum(steps_of_round_.size()));
    ranks_.reduce(std::span(steps_of_round_), runtime::Reduction::maximum);
    steps_changed_ = std::accumulate(steps_of_round_.begin(), steps_of_round_.end(), Index{0});
  }
  const auto without_repeats = [](std::vector<Index> tiles) {
    std::sort(tiles.begin(), tiles.end());
    tiles.erase(std::unique(tiles.begin(), tiles.end()), tiles.end());
    return tiles;
  };
  state_.awake = without_repeats(ranks_.concatenate(without_repeats(std::move(awake_at_limit_))));
  state_.active = without_repeats(ranks_.concatenate(active_at_limit_));
  const Index taken = state_.awake.empty() ? steps_changed_ : limit_;
  state_.steps_taken += taken;
  state_.rounds_taken += divide_up(taken, depth_);
  return {steps_changed_, !state_.awake.empty() && limit_ < steps_asked_, taken};
}

Index Epoch::steps_in(Index round) const { return std::clamp<Index>(limit_ - round * depth_, 0, depth_); }

// A tile that has been woken must get its steps, so the stop comes after its round.
void Epoch::stop_soon() {
  if (exchange_ && exchange_->stop_round() == INT64_MAX) exchange_->propose_stop();
  const Index round = exchange_ ? exchange_->stop_round() : last_woken_round_ + 1;
  if (steps_in(round) > 0) limit_ = round * depth_;
}

void Epoch::wake(TileTaskId id) {
  last_woken_round_ = std::max(last_woken_round_, id.round);
  exchange_ ? exchange_->wake(id) : static_cast<void>(rounds_.wake(id));
  if (setup_.plan.lazy || id.round <= all_awake_in_) return;
  all_awake_in_ = id.round;
  for (Index tile = 0; tile < tiling_.size(); ++tile) {
    if (tiles_.owns(tile) && !setup_.is_left_out(tile)) wake({tile, id.round});
  }
}

Epoch::Claimed Epoch::claim(TileTaskId id) {
  Claimed claimed{id, std::make_shared<TileTask>(setup_, id.tile), {}};
  claimed.work->step.steps = steps_in(id.round);
  claimed.work->step.steps_before = state_.steps_taken + id.round * depth_;
  claimed.is_first = !std::exchange(tiles_.data(id.tile).has_run, true);
  claimed.accesses = claimed.work->claim_buffers(tiles_, id.round);
  tiles_.mark_changed(id.tile);
  // Here, since two threads may submit tasks that share a handle.
  for (const runtime::Access& access : on_caller_ ? std::span<runtime::Access>() : claimed.accesses)
    access.handle->get();
  return claimed;
}

void Epoch::submit(Claimed claimed) {
  const TileTaskId id = claimed.id;
  const std::shared_ptr<TileTask> work = std::move(claimed.work);
  runtime::Task task;
  task.accesses = std::move(claimed.accesses);
  task.tile = work->bounds;
  task.grid = tiling_.grid();
  task.round = state_.rounds_taken + id.round;
  task.work = updates_in(work->step);
  // Work within a fifth shares an entry.
  task.footprint = {magnitude(work->step.padded.width()), std::llround(4 * std::log2(1 + task.work)),
                    setup_.cell_bytes};
  // The oldest round first, and within a round, the tiles that another rank waits for.
  task.priority = -2 * id.round - (faces_rank(id.tile) ? 0 : 1);
  task.simulated = setup_.simulated_cost(work->step);
  state_.places->place(task, id.tile);
  if (state_.skipped_times.empty()) {
    add_bodies(task, *work);
  } else {
    const CoreTimes& times = state_.skipped_times[id.tile / tiling_.counts().width];
    task.simulated.skipped_seconds = task.work * (claimed.is_first ? times.first : times.later);
    task.body = [work](auto /*buffers*/, Index /*worker*/) { work->skip(); };
  }
  task.then = [this, work, id] {
    attempt([&] { work->take_device_result(); });
    update([this, work, id, affected = work->affected_tiles()] { finish(id, *work, affected); });
  };
  group_->submit(codelet_, std::move(task));
}

std::byte* Epoch::scratch_of(Index worker, Extent padded) {
  GraphState::Scratch& scratch = state_.scratch[worker];
  if (const Index bytes = setup_.scratch_bytes(padded); bytes > scratch.bytes) {
    scratch = {};
    const Index enough = std::max(bytes, setup_.scratch_bytes(setup_.largest_on_cpu));
    scratch = {Buffer(enough), enough};
  }
  return scratch.buffer.data();
}

void Epoch::add_bodies(runtime::Task& task, TileTask& work) {
  task.body = [this, &work](std::span<const RawView> buffers, Index worker) {
    attempt([&] { work.run(buffers, scratch_of(worker, work.step.padded.extent())); });
  };
  task.device_body = [this, &work](std::span<const device::View> buffers, device::Queue& queue) {
    attempt([&] { work.enqueue(buffers, queue); });
  };
  if (!setup_.uses.teams) return;
  task.team_body = [this, &work](std::span<const RawView> buffers, std::span<const Index> team) {
    attempt([&] {
      std::vector<std::byte*> scratch;
      for (const Index worker : team) scratch.push_back(scratch_of(worker, work.step.padded.extent()));
      work.run_as_team(buffers, scratch);
    });
  };
}

// The edges' transfers can then wait for the task through their handles, each on its own.
void Epoch::note_submitted(TileTaskId id) {
  rounds_.submitted(id);
  if (!is_announced_early(id.tile)) return;
  TileTask foreseen(setup_, id.tile);
  foreseen.skip();
  const std::vector<Index> affected = foreseen.affected_tiles();
  if (steps_in(id.round + 1) > 0) {
    for (const Index tile : affected) wake({tile, id.round + 1});
  }
  exchange_->finish(id, affected);
}

void Epoch::finish(TileTaskId id, const TileTask& work, std::span<const Index> affected) {
  const Index steps = work.result.last_change;
  const double updates =
      static_cast<double>(work.bounds.extent().cells()) * static_cast<double>(std::max<Index>(steps, 1));
  state_.session.effort().updates += updates;
  steps_changed_ += rounds_.lengthen(id.round, steps);

  const bool steps_remain = steps_in(id.round + 1) > 0;
  const bool was_announced = is_announced_early(id.tile);
  const auto wake_next = [&](Index tile, bool in_this_epoch) {
    if (!in_this_epoch) awake_at_limit_.push_back(tile);
    if (in_this_epoch && !was_announced) wake({tile, id.round + 1});
  };
  if (work.result.active) wake_next(id.tile, steps_remain);
  if (work.result.active && !steps_remain) active_at_limit_.push_back(id.tile);
  // Past the limit, overflow is still delivered, by tasks of no steps.
  for (const Index tile : affected) wake_next(tile, steps_remain || !ghosts_);

  if (exchange_) {
    state_.work[id.tile] += updates;
    steps_of_round_.resize(std::max(std::ssize(steps_of_round_), id.round + 1));
    steps_of_round_[id.round] = std::max(steps_of_round_[id.round], steps);
    if (!was_announced) exchange_->finish(id, affected);
  }
  rounds_.finish(id);
}

}  // namespace scree::engine
