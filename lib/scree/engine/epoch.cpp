#include "scree/engine/epoch.hpp"

#include <bit>
#include <cstdio>
#include <numeric>

#include "scree/geometry/transpose.hpp"

namespace scree::engine {

Index magnitude(Index value) { return static_cast<Index>(std::bit_width<std::uint64_t>(value)); }

Epoch::Epoch(GraphState& state, Index steps, const Controls& controls)
    : state_(state),
      controls_(controls),
      steps_asked_(steps),
      rounds_(tiling_.size(), kInFlightPerWorker * state.session.workers()),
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

void Epoch::update(const std::function<void()>& change) noexcept try {
  std::vector<runtime::Transfer> receipts;
  {
    const std::lock_guard lock(mutex_);
    change();
    if (failed_ || (controls_.wants_pause && controls_.wants_pause())) stop_soon();
    if (exchange_) {
      exchange_->advance();
      receipts = state_.transfers->flush();
    }
    while (steps_reached_ < std::min(limit_, rounds_.rounds_ended() * depth_)) {
      steps_reached_ = std::min(limit_, steps_reached_ + depth_);
      attempt([this] { setup_.kernel.reached(state_.steps_taken + steps_reached_); });
    }
    while (const auto id = rounds_.take()) submit(*id);
  }
  // Outside the lock, since a message that has already come is read at once.
  for (runtime::Transfer& receipt : receipts) {
    receipt.then = [this, peer = receipt.peer] {
      update([this, peer] {
        exchange_->read(peer, state_.transfers->activity_from(peer), [this](TileTaskId id) { wake(id); });
        if (exchange_->stop_round() < INT64_MAX) stop_soon();
      });
    };
    group_->receive(std::move(receipt));
  }
} catch (const std::exception& error) {
  attempt([] { throw; });
  if (!exchange_) return;
  // The other ranks would wait for ever for messages that can no longer be sent.
  std::fprintf(stderr, "Scree, on rank %ld: %s\n", static_cast<long>(ranks_.rank()), error.what());
  ranks_.network()->abort(1);
}

Outcome Epoch::run(bool on_caller) {
  tiles_.restart_rounds();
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
  std::unique_lock lock(mutex_);
  const Progress progress{exchange_ ? steps_reached_ : steps_changed_, rounds_.tiles_in_oldest_round(),
                          tiling_.size()};
  lock.unlock();
  attempt([&] { controls_.progress(progress); });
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

void Epoch::submit(TileTaskId id) {
  auto work = std::make_shared<TileTask>(setup_, id.tile);
  work->step.steps = steps_in(id.round);
  work->step.steps_before = state_.steps_taken + id.round * depth_;
  const Rect padded = work->step.padded;
  TileData& own = tiles_.data(id.tile);
  tiles_.mark_changed(id.tile);

  runtime::Task task;
  task.accesses.push_back({&own.body(), runtime::Mode::read_write});
  tiling_.for_each_image(padded, [&](Index neighbour, Rect copy) {
    const Rect image = tiling_.bounds(neighbour).placed_in(copy);
    if (image == work->bounds || (!ghosts_ && !tiles_.has_data(neighbour))) return;
    const bool is_transposed = setup_.is_left_out(neighbour);
    const TileData::Edges& edges =
        tiles_.data(is_transposed ? setup_.transpose_of(neighbour) : neighbour).edges_before(id.round);
    if (!ghosts_ && edges.round != id.round - 1) return;  // older overflow has been delivered
    const Side side = side_facing(image, work->bounds);
    const Edge& edge = edges.sides[is_transposed ? transposed(side) : side];
    task.accesses.push_back({&edge.handle, runtime::Mode::read});
    work->edges_read.push_back(
        {is_transposed ? transposed(edge.cells) : edge.cells.placed_in(copy), is_transposed});
  });
  for (const Edge& edge : own.claim_edges(id.round).sides) {
    if (edge.cells.empty()) continue;
    task.accesses.push_back({&edge.handle, runtime::Mode::write});
    work->edges_written.push_back(edge.cells);
  }
  if (const Index bytes = setup_.resident_bytes(padded.extent()); bytes > 0) {
    task.accesses.push_back({&own.resident(bytes), runtime::Mode::read_write});
    work->resident = true;
  }

  task.footprint = {magnitude(padded.width()), magnitude(padded.height()), magnitude(work->step.steps),
                    setup_.cell_bytes};
  task.tile = work->bounds;
  task.round = state_.rounds_taken + id.round;
  add_bodies(task, *work);
  task.then = [this, work, id] {
    attempt([&] { work->take_device_result(); });
    update([&] { finish(id, *work); });
  };
  group_->submit(codelet_, std::move(task));
}

std::byte* Epoch::scratch_of(Index worker) {
  Buffer& scratch = state_.scratch[worker];
  if (scratch.data() == nullptr) scratch = Buffer(setup_.scratch_bytes);
  return scratch.data();
}

void Epoch::add_bodies(runtime::Task& task, TileTask& work) {
  task.body = [this, &work](std::span<const RawView> buffers, Index worker) {
    attempt([&] { work.run(buffers, scratch_of(worker)); });
  };
  task.device_body = [this, &work](std::span<const device::View> buffers, device::Queue& queue) {
    attempt([&] { work.enqueue(buffers, queue); });
  };
  if (!setup_.uses.teams) return;
  task.team_body = [this, &work](std::span<const RawView> buffers, std::span<const Index> team) {
    attempt([&] {
      std::vector<std::byte*> scratch;
      for (const Index worker : team) scratch.push_back(scratch_of(worker));
      work.run_as_team(buffers, scratch);
    });
  };
}

void Epoch::finish(TileTaskId id, const TileTask& work) {
  const Index steps = work.result.last_change;
  const double updates =
      static_cast<double>(work.bounds.extent().cells()) * static_cast<double>(std::max<Index>(steps, 1));
  state_.session.effort().updates += updates;
  steps_changed_ += rounds_.lengthen(id.round, steps);

  const bool steps_remain = steps_in(id.round + 1) > 0;
  const auto wake_next = [&](Index tile, bool in_this_epoch) {
    in_this_epoch ? wake({tile, id.round + 1}) : awake_at_limit_.push_back(tile);
  };
  if (work.result.active) wake_next(id.tile, steps_remain);
  if (work.result.active && !steps_remain) active_at_limit_.push_back(id.tile);
  std::vector<Index> affected;
  for (const Rect cells : work.affected)
    tiling_.for_each_image(cells, [&](Index tile, Rect /*copy*/) {
      if (!setup_.is_left_out(tile)) affected.push_back(tile);
    });
  // Past the limit, overflow is still delivered, by tasks of no steps.
  for (const Index tile : affected) wake_next(tile, steps_remain || !ghosts_);

  if (exchange_) {
    state_.work[id.tile] += updates;
    steps_of_round_.resize(std::max(std::ssize(steps_of_round_), id.round + 1));
    steps_of_round_[id.round] = std::max(steps_of_round_[id.round], steps);
    exchange_->finish(id, affected);
  }
  rounds_.finish(id);
}

}  // namespace scree::engine
