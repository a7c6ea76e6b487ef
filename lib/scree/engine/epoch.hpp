// Rounds of tile tasks, from one moment when all tiles are at the same step to the next.
#pragma once

#include <atomic>
#include <mutex>

#include "scree/engine/halo_transfers.hpp"
#include "scree/engine/tile_task.hpp"

namespace scree::engine {

// What lasts from one epoch to the next.
struct GraphState {
  runtime::Session& session;
  TaskSetup setup;
  std::optional<TileStore> tiles = {};
  std::optional<HaloTransfers> transfers = {};  // with several ranks
  std::vector<Buffer> scratch = {};             // one a worker, made when it first needs it
  std::vector<Index> awake = {};                // the tiles of all ranks that the next round starts with
  std::vector<Index> active = {};               // those of them that have an active region themselves
  std::vector<double> work =
      {};  // with several ranks: each own tile's cells, times the steps that changed them
  Index steps_taken = 0;
  Index rounds_taken = 0;
};

// Enough for a scheduler to choose from, and few enough to cost no memory to speak of.
inline constexpr Index kInFlightPerWorker = 64;

// Sizes within a factor of two share an entry of the performance model, so that it is soon calibrated.
Index magnitude(Index value);

// Finished tasks submit the next ones, so no thread but the workers needs a core.
class Epoch {
 public:
  Epoch(GraphState& state, Index steps, const Controls& controls);

  // Updates the state. The outcome is paused if it was asked to be.
  Outcome run(bool on_caller);

 private:
  Index steps_in(Index round) const;
  void wake(TileTaskId id);
  void submit(TileTaskId id);
  void add_bodies(runtime::Task& task, TileTask& work);
  std::byte* scratch_of(Index worker);
  void finish(TileTaskId id, const TileTask& work);
  void stop_soon();
  void report_progress();
  // Runs `change` under the lock, and then submits all that it has made possible.
  void update(const std::function<void()>& change) noexcept;
  // Keeps an exception for the end, since the other ranks must first be brought to a stop.
  template <class Action>
  void attempt(const Action& action) noexcept;
  Outcome conclude();

  GraphState& state_;
  const Controls& controls_;
  const runtime::Ranks& ranks_ = state_.session.ranks();
  const TaskSetup& setup_ = state_.setup;
  const Tiling& tiling_ = setup_.tiling;
  const Index depth_ = setup_.plan.depth;
  const bool ghosts_ = setup_.forms.overflow == nullptr;
  TileStore& tiles_ = *state_.tiles;
  runtime::Codelet& codelet_ = state_.session.codelet(setup_.kernel.name(), setup_.uses);
  runtime::TaskGroup* group_ = nullptr;
  const Index steps_asked_;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;  // set by the thread that set `failed_`

  std::mutex mutex_;  // guards all below, and keeps submissions in the order of `rounds_`
  Rounds rounds_;
  std::optional<HaloExchange> exchange_;
  Index limit_;  // `steps_asked_`, or fewer after a request to pause
  Index last_woken_round_ = 0;
  Index all_awake_in_ = -1;  // without laziness: the latest round that has all tiles
  Index steps_reached_ = 0;
  Index steps_changed_ = 0;
  std::vector<Index> steps_of_round_;  // with other ranks, which may have longer ones
  std::vector<Index> awake_at_limit_;
  std::vector<Index> active_at_limit_;
};

}  // namespace scree::engine
