#include "scree/engine/driver.hpp"

#include <cmath>

namespace scree::engine {
namespace {

void show(Run& run, const Hooks& hooks) {
  if (hooks.observers().empty()) return;
  Scene scene = run.scene();
  scene.step = run.step();
  scene.is_last = run.is_finished();
  scene.draw = [&run, draw = std::move(scene.draw)](const auto& use) {
    run.synchronise();
    draw(use);
  };
  hooks.show(scene);
}

}  // namespace

void drive(Run& run, const Hooks& hooks, const ProgressCallback& progress) {
  Index first_step = 0;
  Controls controls{{}, hooks.pause_test()};
  if (progress)
    controls.progress = [&](const Progress& now) {
      progress({first_step + now.steps, now.awake_tiles, now.tiles});
    };
  for (show(run, hooks); !run.is_finished(); show(run, hooks)) {
    if (Checkpointer* checkpointer = hooks.checkpointer())
      checkpointer->save_if_older_than(HUGE_VAL, [&run] { run.synchronise(); });
    first_step = run.step();
    run.advance(hooks.next_stop(first_step, INT64_MAX), controls);
  }
}

}  // namespace scree::engine
