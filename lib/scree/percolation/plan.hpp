// What the percolation kernel tells the planner.
#pragma once

#include <optional>

#include "codelets/percolation/ring.hpp"
#include "scree/engine/plan.hpp"
#include "scree/percolation/model.hpp"
#include "scree/runtime/session.hpp"

namespace scree::percolation {

// These change the time, never the result.
struct Settings {
  std::optional<Index> tile_width = {};   // sites, rounded up to whole words; of tori, to whole rings
  std::optional<Index> tile_height = {};  // replicas, rounded up to whole lines; of tori, lines
  std::optional<Index> depth = {};        // cut down to what the tiles allow
};

// In words and lines, with no step limit. Throws InputError for a setting below 1.
engine::Plan make_plan(Ring ring, Index lines, const Settings& settings, const runtime::Session& session);
// For about that many rows, which may be enough to bring in accelerators. Every rank must call this.
engine::Plan make_plan(Ring ring, Index lines, const Settings& settings, const runtime::Session& session,
                       const Model& model, Index rows, std::optional<Index> torus_lines = {});

}  // namespace scree::percolation
