// What all tile tasks of a simulation share: their geometry, the kernel's forms in use, and their memory.
#pragma once

#include "scree/engine/kernel.hpp"
#include "scree/engine/plan.hpp"
#include "scree/runtime/tasks.hpp"

namespace scree::engine {

// The halo beyond the grid's mirrors, which only a symmetric kernel has.
Margins mirrored_halo(const Forms& forms, const Plan& plan);

// With half of the halo's, since a halo goes out of date evenly.
double updates_in(const TileStep& step);

struct TaskSetup {
  TaskSetup(const runtime::Session& session, Extent grid, Index bytes_a_cell, Kernel& its_kernel,
            const Plan& its_plan);

  // Builds the device form's program, and gives up the accelerators if none can run it.
  void prepare_accelerators(runtime::Session& session);

  // Whether it lies below the diagonal of a plan that has one. Its transpose stands for it.
  bool is_left_out(Index tile) const {
    return plan.diagonal && tile % tiling.counts().width < tile / tiling.counts().width;
  }
  Index transpose_of(Index tile) const {
    return tile % tiling.counts().width * tiling.counts().width + tile / tiling.counts().width;
  }
  // With no steps yet.
  TileStep step_of(Index tile) const;
  runtime::Placement placement_of(Index tile) const;
  // 0 unless it stays in the kernel's layout.
  Index resident_bytes(Index tile) const;
  Index read_only_bytes() const {
    return forms.read_only != nullptr ? std::ssize(forms.read_only->usual_cell) : 0;
  }                                          // of a cell
  Index scratch_bytes(Extent padded) const;  // of a worker
  runtime::SimulatedCost simulated_cost(const TileStep& step) const;

  Kernel& kernel;
  const Forms forms;
  const Plan plan;
  const Index cell_bytes;
  const Tiling tiling;
  const Rect reach;  // of the halos: the grid, its periodic copies and its mirror images
  const bool has_mirror_images;
  const Extent largest_padded;
  const Extent largest_on_cpu;
  runtime::Implementations uses;
};

// The row length of a padded copy of a tile. Rows start on cache lines.
inline Index padded_pitch(Extent padded) { return round_up(padded.width, 64); }

}  // namespace scree::engine
