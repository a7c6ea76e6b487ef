// Topples a sandpile as StarPU tasks.
#pragma once

#include <span>

#include "scree/engine/hooks.hpp"
#include "scree/sandpile/domain.hpp"
#include "scree/sandpile/heights.hpp"
#include "scree/sandpile/plan.hpp"

namespace scree::sandpile {

struct Toppled {
  Heights heights;
  bool stable = false;
  // Sweeps, with the last, idle one. Tiles don't change the count, unless they have overflow zones.
  Index iterations = 0;
  std::uint64_t grains = 0;
  Plan plan;
};

// Topples until stable, or up to the iteration limit. Throws InputError for bad settings, too many grains or
// too little memory. Unless it is empty, the top row's topplings are added to `top_row`. A caller that has
// the start's census saves a pass with it. Grains outside the domain are lost.
Toppled topple(runtime::Session& session, Heights start, const Settings& settings = {},
               const engine::ProgressCallback& progress = {}, std::span<std::uint64_t> top_row = {},
               std::optional<Census> start_census = {}, const engine::Hooks& hooks = {},
               const Domain& domain = {});

// Whether the hooks have a checkpoint of a toppling that is yet to be taken up.
bool is_resuming(const engine::Hooks& hooks);

}  // namespace scree::sandpile
