// One toppling, from the engine's first run to its last: its state, its pauses and its checkpoints.
#pragma once

#include "scree/sandpile/rule.hpp"
#include "scree/sandpile/topple.hpp"

namespace scree::sandpile {

// Throws InputError unless the tiles fit in memory.
void require_memory_to_topple(const runtime::Session& session, const TopplingRule& rule, const Plan& plan,
                              Extent cells, Index cell_bytes);

class Toppling {
 public:
  // A checkpoint, if there is one, takes the place of `start` and of the counts in `top_row`.
  Toppling(runtime::Session& session, Heights start, std::span<std::uint64_t> top_row, engine::Watch watch,
           Domain domain = {});
  Toppling(const Toppling&) = delete;
  Toppling& operator=(const Toppling&) = delete;

  // Once. With mirrors, only `part` is toppled, which is what they keep and a halo.
  Toppled run(const Plan& plan, const engine::Observer& observer, std::optional<Mirrors> mirrors = {},
              Rect part = {});

  Heights heights;

 private:
  bool return_surplus(const std::vector<SurplusGrains>& own_surplus);
  engine::Scene scene(bool is_last) const;

  runtime::Session& session_;
  const engine::Watch watch_;
  const Domain domain_;
  const std::span<std::uint64_t> top_row_;
  Index sweeps_ = 0;
  std::vector<engine::Kept> kept_;
};

}  // namespace scree::sandpile
