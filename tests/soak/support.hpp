// What the trials share.
#pragma once

#include <csignal>

#include "scree/engine/hooks.hpp"
#include "tests/soak/trials.hpp"
#include "tests/support/reference.hpp"

namespace scree::test {

// Pauses the run at even steps, and may stop it at one of them, or at a phase of a head start.
class Interruptions : public engine::SceneObserver {
 public:
  Interruptions(Index interval, Index until_stop) : interval_(interval), until_stop_(until_stop) {}

  void show(const engine::Scene& /*scene*/) override { count(); }
  Index next_stop(Index step) const override { return step + interval_ + step / 2; }

  void count() {
    if (--until_stop_ == 0) checkpointer->ask_to_stop(SIGTERM);
  }

  engine::Checkpointer* checkpointer = nullptr;

 private:
  Index interval_;
  Index until_stop_;
};

// `run` draws its own settings, so a resumed run has others.
template <class Run>
bool with_interruptions(Trial& trial, const Run& run) {
  if (trial.random.one_in(2)) return run(engine::Hooks{}, nullptr);
  Interruptions interruptions(trial.random.between(1, 40), trial.random.between(1, 8));
  const runtime::Ranks& ranks = trial.session.ranks();
  try {
    engine::Checkpointer checkpointer({.problem = "trial", .save_to = trial.checkpoint}, ranks);
    interruptions.checkpointer = &checkpointer;
    return run(engine::Hooks{&checkpointer, {&interruptions}}, &interruptions);
  } catch (const engine::Stopped&) {
    trial.description += "; resumed";
    engine::Checkpointer checkpointer({.problem = "trial", .resume_from = trial.checkpoint}, ranks);
    return run(engine::Hooks{&checkpointer}, nullptr);
  }
}

// Few enough tiles for a quick run, or else the default.
inline std::optional<Index> some_side(Random& random, Index length) {
  return random.one_in(5) ? std::nullopt : std::optional(random.between(length / 5 + 1, length + 2));
}

inline bool holds(const engine::DistributedView& grid, RawView whole) {
  bool same = grid.extent() == whole.extent();
  grid.for_each_block([&](Rect block) {
    same = same && cells_of(grid.view().window(block)) == cells_of(whole.window(block));
  });
  return same;
}

inline bool holds(const engine::DistributedView& grid, Cells& expected) {
  return holds(grid, View(expected.data(), grid.extent()));
}

}  // namespace scree::test
