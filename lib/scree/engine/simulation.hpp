// A kernel at work on a grid, over any number of calls. docs/architecture.md shows how it works.
#pragma once

#include <memory>

#include "scree/engine/distributed_grid.hpp"
#include "scree/engine/kernel.hpp"
#include "scree/engine/plan.hpp"

namespace scree::engine {

class Backend;

// It owns the tiles, their handles and their copies on devices. Between calls a tile stays where it last ran,
// and in its kernel's layout, so the grid is out of date until `synchronise`. To change the grid, synchronise
// and make a new Simulation. Every rank must make the same calls.
class Simulation {
 public:
  // The session, the grid's memory and the kernel must outlive it. Throws InputError if the tiles don't fit
  // in memory. A `loop` runs on one rank's CPU cores, with fixed boundaries and overflow zones of at most
  // half a tile.
  Simulation(runtime::Session& session, const DistributedView& grid, Kernel& kernel, const Plan& plan,
             const std::optional<Loop>& loop = {});
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation();

  // Takes that many steps, or fewer if the grid comes to rest or a pause is wanted. If the kernel throws, the
  // tiles are left at different steps, and the simulation can't be used again.
  Outcome advance(Index steps, const Controls& controls = {});
  // No step would change anything.
  bool at_rest() const;

  // Copies the tiles that have changed to the grid.
  void synchronise();
  // Gives every rank one cell, without that.
  void get(Index row, Index column, std::span<std::byte> cell);

 private:
  std::unique_ptr<Backend> backend_;
};

// The most memory that a Simulation takes beside the grid, on all ranks together.
double simulation_bytes(const runtime::Session& session, Extent grid, Index cell_bytes, Kernel& kernel,
                        const Plan& plan);
// Throws InputError unless that can be had.
void require_memory_to_simulate(const runtime::Session& session, Extent grid, Index cell_bytes,
                                Kernel& kernel, const Plan& plan);

}  // namespace scree::engine
