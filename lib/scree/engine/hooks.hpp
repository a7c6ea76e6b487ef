// What looks at a run while it pauses: checkpoints, a window, frames. None of it changes the result.
#pragma once

#include <vector>

#include "scree/engine/checkpointer.hpp"
#include "scree/engine/plan.hpp"
#include "scree/io/picture.hpp"

namespace scree::engine {

struct Scene {
  Index step = 0;
  bool is_last = false;
  Index usual_interval = 1;  // steps between two pictures, for a pace that the eye can follow
  Extent cells;   // the grid that the tasks' tiles are parts of; it fills the picture but for the rim
  Index rim = 0;  // pixels
  // Every rank must call this. The picture is given on the first.
  std::function<void(const std::function<void(const io::Picture&)>&)> draw;
};

// Every rank makes the same calls, and must get the same stops.
class SceneObserver {
 public:
  virtual ~SceneObserver() = default;
  // Called for the first step and the last, at every stop, and perhaps between them.
  virtual void show(const Scene& scene) = 0;
  // The next step that it wants to see.
  virtual Index next_stop(Index step) const = 0;
  // On any thread.
  virtual bool wants_pause() const { return false; }
};

// Empty hooks cost nothing. Programs name the data members, so those are spelled as in 0.2.0.
struct Hooks {
  Checkpointer* keeper = nullptr;
  std::vector<SceneObserver*> spectators = {};
  bool is_part = false;  // of a run that goes on

  Checkpointer* checkpointer() const { return keeper; }
  const std::vector<SceneObserver*>& observers() const { return spectators; }
  void add(Checkpointer& checkpointer) { keeper = &checkpointer; }
  void add(SceneObserver& observer) { spectators.push_back(&observer); }

  bool empty() const { return keeper == nullptr && spectators.empty(); }

  // For a part of the work that has no picture of its own.
  Hooks unseen() const { return {keeper, {}, true}; }

  // Makes the state part of the checkpoints. In a resumed run, this first reads it.
  template <class State>
  [[nodiscard]] Registration attach(State& state) const {
    return attach_fields([&state](Archive& archive) { state.transfer(archive); });
  }
  bool holds(const std::string& name) const { return keeper != nullptr && keeper->holds(name); }

  // The earliest of the observers' stops and `limit`. It also marks the checkpoint as out of date.
  Index next_stop(Index step, Index limit) const;
  PauseTest pause_test() const;
  void show(const Scene& scene) const;
  // Before work that can't pause. Saves unless little has been done since the last time, or `always`. Throws
  // Stopped.
  void save(bool always) const;

  // For programs written against 0.2.0.
  template <class Variable>
  [[nodiscard]] Registration keep(const std::string& name, Variable& variable) const {
    return attach_fields([name, &variable](Archive& archive) { archive.field(name, variable); });
  }
  template <class Number, std::size_t kLength>
  [[nodiscard]] Registration keep(const std::string& name, std::span<Number, kLength> numbers) const {
    return attach_fields([=](Archive& archive) { archive.field(name, std::span<Number>(numbers)); });
  }
  [[nodiscard]] Registration keep(const std::string& name, RawGrid& grid) const;
  [[nodiscard]] Registration keep(const std::string& name, DistributedGrid& grid) const;
  [[nodiscard]] Registration keep(const std::string& name, RawView grid, Bands bands) const;
  void pause(const Scene& scene) const;
  void rest(bool always) const { save(always); }

 private:
  Registration attach_fields(std::function<void(Archive&)> transfer) const {
    return keeper == nullptr ? nullptr : keeper->attach(std::move(transfer));
  }
};

}  // namespace scree::engine
