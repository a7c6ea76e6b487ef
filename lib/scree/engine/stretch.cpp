#include "scree/engine/stretch.hpp"

#include <bit>
#include <cstdio>
#include <numeric>

namespace scree::engine {
namespace {

// Enough for a scheduler to choose from, and few enough to cost no memory to speak of.
constexpr Index kInFlightPerWorker = 64;

// Sizes within a factor of two share an entry of the performance model, so that it is soon calibrated.
Index magnitude(Index value) { return static_cast<Index>(std::bit_width<std::uint64_t>(value)); }

}  // namespace

Stretch::Stretch(Job& job, const Outcome& before, Index limit, std::vector<Index> owners)
    : job_(job),
      ranks_(job.session.ranks()),
      ghosts_(job.rule.exchange() == Exchange::ghost),
      before_(before),
      first_limit_(limit),
      codelet_(job.session.codelet(job.rule.name(), job.fit.uses)),
      tiles_(ranks_, job.grid, job.plan, job.rule.exchange(), std::move(owners)),
      rounds_(tiling_.size(), kInFlightPerWorker * job.session.workers()),
      limit_(limit),
      steps_reached_(before.steps_taken),
      work_(ranks_.several() ? tiling_.size() : 0) {
  if (ranks_.several())
    border_.emplace(ranks_, tiles_, rounds_, job.plan.halo, job.rule.exchange(),
                    before.steps_taken / job.plan.depth);
}

template <class Action>
void Stretch::attempt(const Action& action) noexcept {
  try {
    if (!failed_) action();
  } catch (...) {
    if (!failed_.exchange(true)) failure_ = std::current_exception();
  }
}

void Stretch::update(const std::function<void()>& change) noexcept try {
  std::vector<runtime::Transfer> receipts;
  {
    const std::lock_guard lock(mutex_);
    change();
    if (failed_ || (job_.wants_pause && job_.wants_pause())) stop_soon();
    if (border_) receipts = border_->advance(*group_);
    while (steps_reached_ <
           std::min(limit_, before_.steps_taken + rounds_.rounds_ended() * job_.plan.depth)) {
      steps_reached_ = std::min(limit_, steps_reached_ + job_.plan.depth);
      attempt([this] { job_.rule.reached(steps_reached_); });
    }
    while (const auto turn = rounds_.take()) submit(*turn);
  }
  // Outside the lock, since a bulletin that has already come is read at once.
  for (runtime::Transfer& receipt : receipts) {
    receipt.then = [this, peer = receipt.peer] {
      update([this, peer] {
        border_->read(*group_, peer, [this](Turn turn) { wake(tiling_.bounds(turn.tile), turn.round); });
        if (border_->stop_round() < INT64_MAX) stop_soon();
      });
    };
    group_->receive(std::move(receipt));
  }
} catch (const std::exception& error) {
  attempt([] { throw; });
  if (!border_) return;
  // The others wait for messages that can no longer be sent.
  std::fprintf(stderr, "Scree, on rank %ld: %s\n", static_cast<long>(ranks_.rank()), error.what());
  ranks_.network()->abort(1);
}

Outcome Stretch::run(std::span<const Rect> unrest) {
  {
    runtime::TaskGroup group(job_.session);
    group_ = &group;
    update([&] {
      for (const Rect cells : unrest) wake(cells.grown(ghosts_ ? job_.plan.halo.opposite() : 0), 0);
    });
    group.wait([this] {
      if (!job_.observer) return;
      std::unique_lock lock(mutex_);
      const Progress progress{border_ ? steps_reached_ : before_.steps + steps_,
                              rounds_.tiles_in_oldest_round(), tiling_.size()};
      lock.unlock();
      attempt([&] { job_.observer(progress); });
    });
    attempt([this] { submit_write_backs(); });
    group.wait();
    if (border_) border_->release();
    tiles_.release();
  }
  ranks_.together([this] {
    if (failure_) std::rethrow_exception(failure_);
  });
  tiles_.hand_back();
  return agree_on_outcome();
}

Outcome Stretch::agree_on_outcome() {
  if (border_) {
    steps_of_round_.resize(ranks_.maximum(steps_of_round_.size()));
    ranks_.reduce(std::span(steps_of_round_), runtime::Reduction::maximum);
    steps_ = std::accumulate(steps_of_round_.begin(), steps_of_round_.end(), Index{0});
  }
  const bool paused = !ranks_.all(!cut_short_);
  return {before_.steps + steps_, paused, paused ? limit_ : before_.steps_taken + steps_};
}

Index Stretch::steps_in(Index round) const {
  return std::clamp<Index>(limit_ - before_.steps_taken - round * job_.plan.depth, 0, job_.plan.depth);
}

// A tile that has been woken must get its steps, so the stop comes after its round.
void Stretch::stop_soon() {
  if (border_ && border_->stop_round() == INT64_MAX) border_->propose_stop();
  const Index round = border_ ? border_->stop_round() : last_woken_round_ + 1;
  if (steps_in(round) > 0) limit_ = before_.steps_taken + round * job_.plan.depth;
}

void Stretch::wake(Rect cells, Index round) {
  tiling_.for_each_image(cells, [&](Index tile, Rect /*copy*/) { wake({tile, round}); });
  if (job_.plan.lazy || cells.empty() || round <= all_awake_in_) return;
  all_awake_in_ = round;
  for (Index tile = 0; tile < tiling_.size(); ++tile) {
    if (tiles_.owns(tile)) wake({tile, round});
  }
}

void Stretch::wake(Turn turn) {
  last_woken_round_ = std::max(last_woken_round_, turn.round);
  border_ ? border_->wake(turn) : static_cast<void>(rounds_.wake(turn));
}

void Stretch::submit(Turn turn) {
  auto work = std::make_shared<TileTask>(tiling_.bounds(turn.tile), job_.plan.halo, tiling_.reach());
  work->step.steps = steps_in(turn.round);
  work->step.steps_before = before_.steps_taken + turn.round * job_.plan.depth;
  const Rect padded = work->step.padded;
  TileData& own = tiles_.data(turn.tile);

  runtime::Task task;
  task.accesses.push_back({&own.body(), runtime::Mode::read_write});
  tiling_.for_each_image(padded, [&](Index neighbour, Rect copy) {
    const Rect image = tiling_.bounds(neighbour).placed_in(copy);
    if (image == work->bounds || (!ghosts_ && !tiles_.has_data(neighbour))) return;
    const TileData::Edges& edges = tiles_.data(neighbour).edges_before(turn.round);
    if (!ghosts_ && edges.round != turn.round - 1) return;  // older overflow has been delivered
    const Edge& edge = edges.sides[side_facing(image, work->bounds)];
    task.accesses.push_back({&edge.handle, runtime::Mode::read});
    work->edges_read.push_back(edge.cells.placed_in(copy));
  });
  for (const Edge& edge : own.claim_edges(turn.round).sides) {
    if (edge.cells.empty()) continue;
    task.accesses.push_back({&edge.handle, runtime::Mode::write});
    work->edges_written.push_back(edge.cells);
  }

  if (const Index bytes = job_.fit.keeps_resident() ? job_.rule.resident_bytes(padded.extent()) : 0;
      bytes > 0) {
    task.accesses.push_back({&own.resident(bytes), runtime::Mode::read_write});
    work->resident = true;
  }

  task.footprint = {magnitude(padded.width()), magnitude(padded.height()), magnitude(work->step.steps),
                    job_.grid.cell_bytes()};
  task.tile = work->bounds;
  task.round = work->step.steps_before / job_.plan.depth;
  add_bodies(task, *work);
  task.then = [this, work, turn] {
    attempt([&] { work->take_device_report(); });
    update([&] { finish(turn, *work); });
  };
  group_->submit(codelet_, std::move(task));
}

void Stretch::add_bodies(runtime::Task& task, TileTask& work) {
  task.body = [this, &work](std::span<const RawView> buffers, Index worker) {
    attempt([&] { work.run(job_.rule, buffers, job_.scratch[worker].data()); });
  };
  task.device_body = [this, &work](std::span<const device::View> buffers, device::Queue& queue) {
    attempt([&] { work.enqueue(job_.rule, buffers, queue); });
  };
  if (!job_.fit.uses.teams) return;
  task.team_body = [this, &work](std::span<const RawView> buffers, std::span<const Index> team) {
    attempt([&] {
      std::vector<std::byte*> scratch;
      for (const Index worker : team) scratch.push_back(job_.scratch[worker].data());
      // Lines that are not cut into tiles may be rings that close in the kernel.
      work.run_as_team(job_.rule, buffers, scratch,
                       tiling_.counts().width > 1 && work.bounds.width() > work.bounds.height());
    });
  };
}

void Stretch::finish(Turn turn, const TileTask& work) {
  const Index steps = work.report.last_change;
  const double updates =
      static_cast<double>(work.bounds.extent().cells()) * static_cast<double>(std::max<Index>(steps, 1));
  job_.session.effort().updates += updates;
  steps_ += rounds_.lengthen(turn.round, steps);

  const bool steps_remain = steps_in(turn.round + 1) > 0;
  cut_short_ = cut_short_ || (work.report.restless && !steps_remain);
  if (work.report.restless && steps_remain) wake(work.bounds, turn.round + 1);
  // Past the limit, overflow is still delivered, by tasks of no steps.
  if (steps_remain || !ghosts_) {
    for (const Rect cells : work.stirred) wake(cells, turn.round + 1);
  }
  if (border_) {
    work_[turn.tile] += updates;
    steps_of_round_.resize(std::max(std::ssize(steps_of_round_), turn.round + 1));
    steps_of_round_[turn.round] = std::max(steps_of_round_[turn.round], steps);
    border_->finish(turn, work.stirred);
  }
  rounds_.finish(turn);
}

void Stretch::submit_write_backs() {
  runtime::Codelet& codelet = job_.session.codelet(job_.rule.name() + "_write_back");
  for (Index tile = 0; tile < tiling_.size(); ++tile) {
    if (!tiles_.has_data(tile) || !tiles_.data(tile).has_resident()) continue;
    const TileStep step = TileTask(tiling_.bounds(tile), job_.plan.halo, tiling_.reach()).step;
    TileData& data = tiles_.data(tile);
    group_->wait_for_fewer_than(kInFlightPerWorker * job_.session.workers());
    group_->submit(codelet,
                   {.accesses = {{&data.body(), runtime::Mode::read_write},
                                 {&data.resident(0), runtime::Mode::read_write}},
                    .footprint = {magnitude(step.owned.extent().cells()), job_.grid.cell_bytes()},
                    .body =
                        [this, step](std::span<const RawView> buffers, Index /*worker*/) {
                          attempt([&] { job_.rule.write_back(step, buffers[1].row(0), buffers[0]); });
                        },
                    .then = {}});
  }
}

}  // namespace scree::engine
