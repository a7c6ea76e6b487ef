// What looks at a run while it pauses: checkpoints, a window, frames. None of it changes the result.
//
// A model advances up to `next_stop`, with `pause_test`, brings its state up to date and calls `pause`.
#pragma once

#include "scree/engine/engine.hpp"
#include "scree/engine/keeper.hpp"
#include "scree/geometry/grid.hpp"
#include "scree/io/picture.hpp"

namespace scree::engine {

struct Scene {
  Index step = 0;
  bool is_last = false;
  Index usual_interval = 1;  // steps between two pictures, for a pace that the eye can follow
  Extent cells;              // what the tasks' tiles are parts of; they fill the picture but for the rim
  Index rim = 0;             // pixels
  // Every rank must call this. The picture is given on the first.
  std::function<void(const std::function<void(const io::Picture&)>&)> draw;
};

// Every rank makes the same calls, and must get the same stops.
class Spectator {
 public:
  virtual ~Spectator() = default;

  // Called for the first step and the last, at every stop, and perhaps between them.
  virtual void show(const Scene& scene) = 0;
  virtual Index next_stop(Index step) const = 0;
  // On any thread.
  virtual bool wants_pause() const { return false; }
};

// As it is made, it watches nothing and costs nothing.
struct Watch {
  Keeper* keeper = nullptr;
  std::vector<Spectator*> spectators = {};
  bool is_part = false;  // of a run that goes on

  // For a part of the work that has no picture of its own.
  Watch unseen() const { return {keeper, {}, true}; }

  bool holds(const std::string& name) const { return keeper != nullptr && keeper->holds(name); }

  // Numbers of 8 bytes, the same on every rank.
  template <class Number>
  [[nodiscard]] Kept keep(const std::string& name, Number& number) const {
    return keep(name, std::span(&number, 1));
  }
  template <class Number, std::size_t kLength>
  [[nodiscard]] Kept keep(const std::string& name, std::span<Number, kLength> numbers) const {
    return keep_words(
        name, [numbers](std::optional<Index> /*length*/) { return as_row(std::span<Number>(numbers)); });
  }
  template <class Number>
  [[nodiscard]] Kept keep(const std::string& name, std::vector<Number>& numbers) const {
    return keep_words(name, [&numbers](std::optional<Index> length) {
      if (length) numbers.resize(*length);
      return as_row(std::span(numbers));
    });
  }
  // Grids that lie in bands. The first takes the size and the cells of what was saved.
  [[nodiscard]] Kept keep(const std::string& name, RawGrid& grid) const;
  [[nodiscard]] Kept keep(const std::string& name, RawView grid, Bands bands) const;

  Index next_stop(Index step, Index limit) const;
  PauseTest pause_test() const;

  void show(const Scene& scene) const;
  // Shows the scene, and saves if that is due. Throws Stopped.
  void pause(const Scene& scene) const;
  // Before work that can't pause. Saves unless little has been done since the last time, or `always`.
  void rest(bool always) const;

 private:
  template <class Number>
  static RawView as_row(std::span<Number> numbers) {
    static_assert(std::is_arithmetic_v<Number> && sizeof(Number) == 8);
    return View(numbers.data(), Extent{std::ssize(numbers), 1});
  }
  // `row` is told the saved length before it is filled.
  Kept keep_words(const std::string& name, const std::function<RawView(std::optional<Index>)>& row) const;
};

}  // namespace scree::engine
