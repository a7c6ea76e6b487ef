// One toppling, from its first sweep to its last.
#pragma once

#include "codelets/sandpile/fold.hpp"
#include "scree/engine/driver.hpp"
#include "scree/engine/simulation.hpp"
#include "scree/sandpile/kernel.hpp"
#include "scree/sandpile/lattice/kernel.hpp"
#include "scree/sandpile/state.hpp"
#include "scree/sandpile/topple.hpp"

namespace scree::sandpile {

class Toppling : engine::Run {
 public:
  // `start` is the kept part, as the result is, and `top_row` is whole. A checkpoint, if there is one, takes
  // the place of both. On the chessboard, mirrors between two cells must be relayed.
  Toppling(runtime::Session& session, Heights start, const Fold& fold, std::span<std::uint64_t> top_row,
           engine::Hooks hooks, Domain domain);

  // Call it once. A caller that has the start's census saves a pass with it.
  Toppled run(const Settings& settings, const engine::ProgressCallback& progress,
              const std::optional<Census>& start_census = {});

 private:
  Heights& heights() { return state_->heights; }
  void widen_for(std::uint64_t tallest);
  bool suits_square_kernel(const Settings& settings) const;
  void plan_for(Settings settings, const Census& census);
  // Throws InputError for a grid with no sink that would topple for ever.
  void check_can_rest(std::uint64_t grains = 0);

  Index step() const override { return state_->sweeps; }
  bool is_finished() const override { return reached_limit_ || simulation_->at_rest(); }
  void advance(Index stop, const engine::Controls& controls) override;
  void synchronise() override;
  engine::Scene scene() override;

  void start_simulation();
  void return_surplus(const std::vector<SurplusGrains>& surplus);

  runtime::Session& session_;
  const runtime::Ranks& ranks_ = session_.ranks();
  const engine::Hooks hooks_;
  const Domain domain_;
  const Fold fold_;
  const std::span<std::uint64_t> top_row_;
  const Stage<State::Toppling> state_;

  Plan plan_;
  Index limit_ = INT64_MAX;
  bool reached_limit_ = false;
  bool is_synchronised_ = true;
  Index next_check_ = 0;  // the sweep for `check_can_rest`; 0 if it has nothing to check
  // One of the two.
  std::optional<TopplingKernel> kernel_;
  std::optional<lattice::LatticeKernel> lattice_kernel_;
  std::optional<engine::Simulation> simulation_;
};

}  // namespace scree::sandpile
