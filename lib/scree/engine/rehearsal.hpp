// Times a kernel's tile tasks on cells of its own, outside any simulation.
#pragma once

#include <span>

#include "scree/engine/task_setup.hpp"

namespace scree::engine {

// Seconds for an update, as `updates_in` counts them.
struct CoreTimes {
  double first = 0;  // in a tile's first task, which touches its memory and may change its layout
  double later = 0;
  double write_back = 0;  // for a cell
};

// On this thread, with up to four of the plan's tiles, all of whose cells are `cell`. Returns the seconds for
// an update.
double rehearse_on_core(const runtime::Session& session, Kernel& kernel, const Plan& plan, Extent grid,
                        std::span<const std::byte> cell);

// For the simulator: the same with more care, and only once on a machine. The plan has no rows.
CoreTimes simulated_times(const runtime::Session& session, Kernel& kernel, Plan plan, Extent grid,
                          std::span<const std::byte> cell);

inline Index middle_tile(const Tiling& tiling) {
  const auto [across, down] = tiling.counts();
  return (down - 1) / 2 * across + (across - 1) / 2;
}

// The seconds that the slowest accelerator takes for each of `repeats` tasks of that many steps on the middle
// tile, with no transfer and no waiting between them. Infinite if none can run it.
double rehearse_on_accelerators(const runtime::Session& session, TaskSetup& setup,
                                std::span<const std::byte> cell, Index steps, Index repeats);

}  // namespace scree::engine
