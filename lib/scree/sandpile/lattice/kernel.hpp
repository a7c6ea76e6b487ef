// A sandpile on any lattice, as the engine sees it, and its tiles.
#pragma once

#include "codelets/lattice/job.hpp"
#include "scree/engine/kernel.hpp"
#include "scree/sandpile/domain.hpp"
#include "scree/sandpile/plan.hpp"

namespace scree::sandpile::lattice {

// Sinks must hold 0, and the cells the tallest height plus the degree.
class LatticeKernel : public engine::Kernel, engine::ResidentForm, engine::DeviceForm {
 public:
  LatticeKernel(const Plan& plan, Extent cells, Domain domain);

  std::string name() const override;
  Index workspace_bytes(Extent padded, Index cell_bytes) const override;
  Rect active_region(RawView cells) const override;
  engine::TileResult advance(const engine::TileStep& step, RawView cells, std::byte* workspace) override;
  engine::Forms forms() override;

  // Tiles stay bit-sliced while they and their halos fit.
  Index resident_bytes(Extent padded) const override;
  std::optional<engine::TileResult> advance_resident(const engine::TileStep& step, std::byte* state,
                                                     RawView body, std::span<const engine::Patch> halo,
                                                     std::span<const engine::Patch> edges) override;
  void write_back(const engine::TileStep& step, std::byte* state, RawView body) override;

  const device::Program& program() const override;
  Index device_workspace_bytes(Extent padded, Index cell_bytes) const override;
  engine::DeviceLaunch enqueue(const engine::TileStep& step, Index cell_bytes, device::Queue& queue) override;

 private:
  LatticeJob job_for(const engine::TileStep& step) const;

  const Domain domain_;
  const LatticeJob whole_;  // without its tile
};

// A user's tile height counts a solid's layers. Throws InputError.
Plan choose_plan(const Settings& settings, Extent cells, Index cell_bytes, const Census& census,
                 const runtime::Session& session, const Domain& domain);

}  // namespace scree::sandpile::lattice
