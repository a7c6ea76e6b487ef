// All that a sandpile's checkpoint holds. docs/checkpoints.md lists the arrays.
#pragma once

#include "scree/engine/hooks.hpp"
#include "scree/sandpile/head_start/forecast.hpp"
#include "scree/sandpile/heights.hpp"

namespace scree::sandpile {

// Each part belongs to one stage of the work, and exists while that is under way. Outer stages come first.
struct State {
  std::optional<double> plane_width;

  // A recurrent equivalent or an inverse, by several stabilisations.
  struct ByDefinition {
    Index iterations = 0;  // of those that are done
    Heights zero;          // 6 - stab(6)
    Heights stable_start;
  };
  std::optional<ByDefinition> by_definition;

  // A head start.
  std::optional<double> window_width;          // that piles on a larger grid are given
  std::optional<std::uint64_t> uniform_class;  // the fill of the coarse levels
  std::optional<Index> symmetries;             // that all levels are stored in
  std::optional<Index> level;                  // from 1 at the coarsest
  struct Guessing {
    Heights coarser;              // the last level's result
    std::vector<double> guessed;  // samples of this level's guess
    Forecast forecast;
  };
  std::optional<Guessing> guessing;
  std::optional<std::uint64_t> margin;   // by which the guess is lowered
  std::optional<std::uint64_t> lowered;  // by corrections, in all
  struct Attempts {
    Index iterations = 0;
    Index corrections = 0;
    Extent kept;         // the part that is toppled, of a symmetric start
    Index diagonal = 0;  // 1 if its cells below the diagonal are left out
  };
  std::optional<Attempts> attempts;

  struct Toppling {
    Heights heights;
    Index sweeps = 0;
    std::vector<std::uint64_t> top_row;  // its topplings, if they are counted
  };
  std::optional<Toppling> toppling;

  void transfer(engine::Archive& archive);
};

// The one that the hooks' checkpointer saves, or else a new one.
std::shared_ptr<State> state_of(const engine::Hooks& hooks);

// A stage's part of the state, until the stage ends. A part from a checkpoint takes the place of `fresh`.
template <class Part>
class Stage {
 public:
  Stage(const engine::Hooks& hooks, std::optional<Part> State::*member, Part fresh = {})
      : state_(state_of(hooks)), part_((*state_).*member) {
    if (!part_) part_ = std::move(fresh);
  }
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage() { part_.reset(); }

  Part& operator*() const { return *part_; }
  Part* operator->() const { return &*part_; }

 private:
  const std::shared_ptr<State> state_;
  std::optional<Part>& part_;
};

}  // namespace scree::sandpile
