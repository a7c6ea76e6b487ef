#include "scree/engine/hooks.hpp"

namespace scree::engine {

Index Hooks::next_stop(Index step, Index limit) const {
  if (checkpointer() != nullptr) checkpointer()->note_progress();
  for (const SceneObserver* observer : observers()) limit = std::min(limit, observer->next_stop(step));
  return limit;
}

PauseTest Hooks::pause_test() const {
  if (checkpointer() == nullptr && observers().empty()) return {};
  return [*this] {
    return (checkpointer() != nullptr && checkpointer()->is_due()) ||
           std::any_of(observers().begin(), observers().end(),
                       [](const SceneObserver* one) { return one->wants_pause(); });
  };
}

void Hooks::show(const Scene& scene) const {
  for (SceneObserver* observer : observers()) observer->show(scene);
}

void Hooks::save(bool always) const {
  constexpr double kLittleWork = 2;  // seconds
  if (checkpointer() != nullptr) checkpointer()->save_if_older_than(always ? 0 : kLittleWork);
}

}  // namespace scree::engine
