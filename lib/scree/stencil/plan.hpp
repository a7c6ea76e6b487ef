// What a rule's kernel tells the planner.
#pragma once

#include "scree/engine/kernel.hpp"
#include "scree/engine/plan.hpp"
#include "scree/stencil/run.hpp"

namespace scree::stencil::detail {

class Job;

struct StencilPlan {
  engine::Plan tasks;
  Index tile_width = 0;  // of a solid field
};

// For calls of that many steps. A periodic axis of the grid must be at least a radius long.
StencilPlan make_plan(const runtime::Session& session, const engine::DistributedView& grid,
                      const engine::ReadOnlyCells* read_only, const Job& job, const Request& request,
                      Index steps);

// Whether each member differs from cell to cell nearly all over a flat field, by a sample. Such a field's
// tiles will hardly sleep. Every rank must call it.
bool varies_everywhere(const CellForm& cell, const engine::DistributedView& grid);

// A rule may have no meaning for cells that it was not given, so trials take one of its own.
std::vector<std::byte> sample_cell(const engine::DistributedView& grid);

}  // namespace scree::stencil::detail
