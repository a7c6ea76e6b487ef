// Divides a job between cores and accelerators, by their speeds. docs/devices.md has the reasons.
#pragma once

#include "scree/engine/planner.hpp"

namespace scree::engine {

// What one rank has.
struct MixedHardware {
  Hardware cores;
  Hardware accelerators;
  // The scheduler may give the cores' tiles to an accelerator too. Otherwise only those of one row.
  bool leaves_all_to_scheduler = false;
};

// The fastest of the cores alone, the accelerators alone, and both, for a job of about that many steps. The
// profiles have measured rates.
Choice share_tiles(const KernelProfile& on_cpu, const KernelProfile& on_device, const PlanRequest& request,
                   const MixedHardware& hardware, double steps);

// With tiles small enough for several to fit an accelerator's memory beside the kernel's workspace.
Choice choose_device_tiles(KernelProfile kernel, const PlanRequest& request, const Hardware& accelerators);

}  // namespace scree::engine
