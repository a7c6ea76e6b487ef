// Rounds of tile tasks, from one moment when all tiles are at the same step to the next.
#pragma once

#include <atomic>

#include "scree/engine/combining_queue.hpp"
#include "scree/engine/halo_transfers.hpp"
#include "scree/engine/rehearsal.hpp"
#include "scree/engine/tile_places.hpp"
#include "scree/engine/tile_task.hpp"

namespace scree::engine {

// What lasts from one epoch to the next.
struct GraphState {
  // A worker's. It is made, or made longer, when that needs it.
  struct Scratch {
    Buffer buffer;
    Index bytes = 0;
  };

  runtime::Session& session;
  TaskSetup setup;
  std::optional<TileStore> tiles = {};
  std::optional<TilePlaces> places = {};
  std::optional<HaloTransfers> transfers = {};  // with several ranks
  std::vector<Scratch> scratch = {};
  std::vector<Index> awake = {};   // the tiles of all ranks that the next round starts with
  std::vector<Index> active = {};  // those of them that have an active region themselves
  // With several ranks: each own tile's cells, times the steps that changed them.
  std::vector<double> work = {};
  std::vector<CoreTimes> skipped_times = {};  // of each row of tiles, if the session skips kernels
  Index steps_taken = 0;
  Index rounds_taken = 0;
};

// Enough for a scheduler to choose from, and few enough to cost no memory to speak of.
inline constexpr Index kInFlightPerWorker = 64;

// Sizes within a factor of two share an entry of the performance model, so that it is soon calibrated.
Index magnitude(Index value);

// Finished tasks submit the next ones, so no thread but the workers needs a core. They keep the books through
// a CombiningQueue, so none waits for another, and they submit outside it, so several can at once.
class Epoch {
 public:
  Epoch(GraphState& state, Index steps, const Controls& controls);

  // Updates the state. The outcome is paused if it was asked to be.
  Outcome run(bool on_caller);

 private:
  struct Claimed {
    TileTaskId id;
    std::shared_ptr<TileTask> work;
    std::vector<runtime::Access> accesses;
    bool is_first = false;  // of its tile
  };
  // What a thread takes with it from the queue.
  struct Errands {
    std::vector<Claimed> tasks;
    std::vector<runtime::Transfer> receipts;
  };

  // Has `change` made through the queue, and then submits what that has made possible.
  void update(CombiningQueue::Change change) noexcept;
  void submit(Claimed claimed);
  void add_bodies(runtime::Task& task, TileTask& work);
  std::byte* scratch_of(Index worker, Extent padded);
  void receive(runtime::Transfer receipt);
  void report_progress();
  Outcome conclude();
  // Keeps an exception for the end, since the other ranks must first be brought to a stop.
  template <class Action>
  void attempt(const Action& action) noexcept;
  // The same for the books, after whose failure nothing can go on.
  template <class Action>
  void keep_books(const Action& action) noexcept;

  // These run in the queue.
  Index steps_in(Index round) const;
  void wake(TileTaskId id);
  void finish(TileTaskId id, const TileTask& work, std::span<const Index> affected);
  bool faces_rank(Index tile) const { return exchange_ && state_.transfers->links.peers_of.contains(tile); }
  bool is_announced_early(Index tile) const { return setup_.plan.always_active && faces_rank(tile); }
  void note_submitted(TileTaskId id);
  void stop_soon();
  void settle(Errands& errands);
  Claimed claim(TileTaskId id);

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
  bool on_caller_ = false;
  const Index steps_asked_;

  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;  // set by the thread that set `failed_`
  std::atomic<Index> steps_to_report_ = 0;
  std::atomic<Index> tiles_to_report_ = 0;

  CombiningQueue queue_;  // guards all below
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
