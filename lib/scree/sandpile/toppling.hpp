// One toppling, from its first sweep to its last.
#pragma once

#include "scree/engine/driver.hpp"
#include "scree/engine/simulation.hpp"
#include "scree/sandpile/kernel.hpp"
#include "scree/sandpile/state.hpp"
#include "scree/sandpile/topple.hpp"

namespace scree::sandpile {

class Toppling : engine::Run {
 public:
  // A checkpoint, if there is one, takes the place of `start` and of the counts in `top_row`.
  Toppling(runtime::Session& session, Heights start, std::span<std::uint64_t> top_row, engine::Hooks hooks,
           Domain domain);

  Heights& heights() { return state_->heights; }

  // Call it once. Only the top left part `kept` is toppled. If that is not all, the plan has mirrors where it
  // ends.
  Toppled run(const Plan& plan, const engine::ProgressCallback& progress, Extent kept);

 private:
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
  const std::span<std::uint64_t> top_row_;
  const Stage<State::Toppling> state_;

  Plan plan_;
  Extent kept_;
  Index limit_ = INT64_MAX;
  bool reached_limit_ = false;
  bool is_synchronised_ = true;
  std::optional<TopplingKernel> kernel_;
  std::optional<engine::Simulation> simulation_;
};

}  // namespace scree::sandpile
