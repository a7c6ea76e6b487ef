// Plans a job for a session's workers. Where there are two kinds, it first measures both.
#pragma once

#include <memory>

#include "scree/engine/kernel.hpp"
#include "scree/engine/planner.hpp"

namespace scree::engine {

// A kernel whose results are thrown away, with its plan.
struct Trial {
  Plan plan;
  std::unique_ptr<Kernel> kernel;
};

struct Workload {
  KernelProfile on_cpu;
  KernelProfile on_device;
  // Makes one for such tiles on the job's grid. Without it, the job has no use for accelerators.
  std::function<Trial(const Choice&)> trial = {};
  std::vector<std::byte> busy_cell = {};  // a grid of these stays active
  double steps = 0;                       // that the whole grid is expected to be busy for
};

// Every rank must call this. The first plan for a long job takes some hundredths of a second.
Choice plan_tiles(const runtime::Session& session, const Workload& workload, const PlanRequest& request);

}  // namespace scree::engine
