// The one loop that advances a model and serves its checkpoints, pictures, progress and signals.
#pragma once

#include "scree/engine/hooks.hpp"

namespace scree::engine {

// A run under way. Its saved state is already attached to the hooks. Every rank gets the same calls.
class Run {
 public:
  virtual ~Run() = default;

  virtual Index step() const = 0;
  virtual bool is_finished() const = 0;
  // Goes on to the step `stop` at most, and may end sooner. Progress counts from the present step.
  virtual void advance(Index stop, const Controls& controls) = 0;
  // Brings the saved state up to date, and with it all that a scene draws.
  virtual void synchronise() {}
  // The driver sets its step. Called only if there are observers.
  virtual Scene scene() { return {}; }
};

// Returns once the run is finished. It is synchronised only for a picture that is drawn or a checkpoint that
// is written. Progress counts from step 0. Throws Stopped.
void drive(Run& run, const Hooks& hooks, const ProgressCallback& progress = {});

}  // namespace scree::engine
