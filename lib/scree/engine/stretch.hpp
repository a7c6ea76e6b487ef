// Rounds of tile tasks, from one moment when the grid is up to date to the next.
#pragma once

#include <exception>
#include <mutex>

#include "scree/engine/border.hpp"
#include "scree/engine/fit.hpp"
#include "scree/engine/tile_task.hpp"

namespace scree::engine {

// What all stretches of a run share.
struct Job {
  runtime::Session& session;
  RawView grid;
  Rule& rule;
  const Plan& plan;
  const Observer& observer;
  const PauseTest& wants_pause;
  Fit fit;
  std::vector<Buffer> scratch = {};  // one a worker
};

// Finished tasks submit the next ones, so no thread but the workers needs a core.
class Stretch {
 public:
  // Takes the steps after `before.steps_taken`, up to `limit`. No owners means that this rank is alone.
  Stretch(Job& job, const Outcome& before, Index limit, std::vector<Index> owners);

  // Returns the run's outcome so far, which is paused if the grid is not at rest.
  Outcome run(std::span<const Rect> unrest);

  bool was_asked_to_pause() const { return limit_ < first_limit_; }
  // For each tile of this rank: its cells, times the steps that changed them.
  std::vector<double> take_work() { return std::move(work_); }

 private:
  Index steps_in(Index round) const;
  void wake(Rect cells, Index round);
  void wake(Turn turn);
  void submit(Turn turn);
  void add_bodies(runtime::Task& task, TileTask& work);
  void finish(Turn turn, const TileTask& work);
  void stop_soon();
  void submit_write_backs();

  // Runs `change` under the lock, and then all that it has made possible.
  void update(const std::function<void()>& change) noexcept;
  // Keeps an exception for the end, since the other ranks must first be brought to a stop.
  template <class Action>
  void attempt(const Action& action) noexcept;
  Outcome agree_on_outcome();

  Job& job_;
  const runtime::Ranks& ranks_;
  const bool ghosts_;
  const Outcome before_;
  const Index first_limit_;
  runtime::Codelet& codelet_;
  TileStore tiles_;
  const Tiling& tiling_ = tiles_.tiling;
  runtime::TaskGroup* group_ = nullptr;

  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;  // set by the thread that set `failed_`

  std::mutex mutex_;  // guards all below, and keeps submissions in the order of `rounds_`
  Rounds rounds_;
  std::optional<Border> border_;
  Index limit_;
  Index last_woken_round_ = 0;
  Index all_awake_in_ = -1;
  Index steps_reached_;
  Index steps_ = 0;
  std::vector<Index> steps_of_round_;  // with other ranks, which may have longer ones
  std::vector<double> work_;
  bool cut_short_ = false;
};

}  // namespace scree::engine
