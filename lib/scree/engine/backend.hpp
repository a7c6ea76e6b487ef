// The two ways to run a Simulation: as a task graph, or as loops. simulation.hpp describes the calls.
#pragma once

#include "scree/engine/simulation.hpp"

namespace scree::engine {

class Backend {
 public:
  virtual ~Backend() = default;
  virtual Outcome advance(Index steps, const Controls& controls) = 0;
  virtual bool at_rest() const = 0;
  virtual void synchronise() = 0;
  virtual void get(Index row, Index column, std::span<std::byte> cell) = 0;
};

std::unique_ptr<Backend> make_task_graph(runtime::Session& session, const DistributedView& grid,
                                         Kernel& kernel, const Plan& plan);
// Throws InputError on several ranks.
std::unique_ptr<Backend> make_loops(runtime::Session& session, const DistributedView& grid, Kernel& kernel,
                                    const Plan& plan, const Loop& loop);

}  // namespace scree::engine
