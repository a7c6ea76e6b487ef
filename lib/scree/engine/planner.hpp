// Chooses tiles and depth for every model, by trying them in one cost model. docs/architecture.md has the
// formula.
#pragma once

#include "scree/engine/plan.hpp"
#include "scree/runtime/session.hpp"

namespace scree::engine {

// The cost model counts in floating point.
constexpr double real(Index value) { return static_cast<double>(value); }

// What a kernel states about itself. Rough figures do: only their ratios to the cost of a task matter.
struct KernelProfile {
  double rate = 1e9;  // cell updates a second, on one core

  // Costs, in updates.
  double row_cost = 0;   // of a row's two ends, in each step
  double load_cost = 0;  // of taking a cell from memory and back, in each pass
  double edge_cost = 0;  // of copying a cell of the halo

  // `depth` steps need a halo of `reach` times (depth / `steps_per_reach`, rounded up, plus `spare_reach`).
  Margins reach = 1;
  Index steps_per_reach = 1;
  Index spare_reach = 0;
  // Whether the kernel leaves out the halo's rows and columns as they go out of date.
  bool drops_rows = false;
  bool drops_columns = false;
  bool is_symmetric = false;  // see Forms: its halos reach beyond mirrors

  // What must fit in the second-level cache: these rows of the padded tile, at these bytes a cell.
  Index window_bytes_per_cell = 0;
  Index window_rows = 0;
  Index window_rows_per_step = 0;

  // Its preferred shape. Sides are cut to about `largest`, and further only down to `smallest`.
  Extent largest{INT64_MAX, INT64_MAX};
  Extent smallest{1, 1};
  Index width_multiple = 1;
  Index depth_multiple = 1;
  Index halos_in_tile = 8;        // at least, so that the edges take little memory
  Index widest_halo = INT64_MAX;  // in cells, unless a depth is asked for
  // A task lasts at most this long, so that a pause is never far off; but it may always take `usual_depth`.
  double task_seconds = 0.005;
  Index usual_depth = 1;
  Index deepest = INT64_MAX;  // even if more is asked for
  // A grid of this many cells is shared among the ranks even where one would be faster.
  Index always_shared_cells = 0;
  Index cell_bytes = 1;
  double busy_share = 1;  // of the tiles, for half of the time

  // On an accelerator. A tile of fewer cells than this runs slower, in proportion to its side.
  Index device_cells = Index{1} << 22;

  Margins halo(Index depth) const;
  // The same kernel on an accelerator, which has no rows to start and no cache to fit.
  KernelProfile on_device(Extent largest_tile, double loading) const;
};

struct Hardware {
  Index shares = 1;  // see Session::shares
  Index l2_bytes = 0;
  bool has_cpu = true;
  double latency = 0;  // of a message between ranks
  // Without a CPU: each accelerator's.
  double device_speed = 32;  // times the kernel's rate
  Index memory_bytes = INT64_MAX;
  double bandwidth = 1e10;
  bool has_fast_l3 = false;  // see runtime::Machine
};

Hardware hardware_of(const runtime::Session& session);

struct PlanRequest {
  Extent grid;
  Extent rank_grid{1, 1};
  BoundaryKinds boundaries = {};
  Index steps = INT64_MAX;  // in one call, at most
  // The user's. The sides must hold one step's halo; the depth is cut to what the tiles allow.
  std::optional<Index> tile_width = {};
  std::optional<Index> tile_height = {};
  std::optional<Index> depth = {};
  bool allows_diagonal = false;
};

struct Choice {
  Extent tile;
  Index depth = 1;         // steps a task
  Index pass = 1;          // steps in one trip through the tile; below `depth` only if there is no halo
  Index caller_steps = 0;  // see Plan
  bool diagonal = false;
  Sharing sharing = {};
  double step_seconds = 0;  // predicted, for the whole grid
};

// For workers of one kind.
Choice choose_tiles(const KernelProfile& kernel, const PlanRequest& request, const Hardware& hardware);

}  // namespace scree::engine
