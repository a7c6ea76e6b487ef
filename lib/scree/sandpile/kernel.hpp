// The sandpile as the engine sees it.
#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "scree/engine/kernel.hpp"
#include "scree/sandpile/domain.hpp"
#include "scree/sandpile/plan.hpp"

namespace scree::sandpile {

// Grains that a cell had no room for.
struct SurplusGrains {
  Index row = 0;
  Index column = 0;
  std::uint64_t grains = 0;
};

class TopplingKernel : public engine::Kernel,
                       engine::OverflowForm,
                       engine::ResidentForm,
                       engine::DeviceForm,
                       engine::ImageForm {
 public:
  // For a grid of these cells. The topplings of that many cells of its top row are counted: none, or all that
  // a halo reaches. Cells outside the domain may be left holding anything.
  TopplingKernel(const Plan& plan, Index l1_bytes, Extent cells, Index counted_columns = 0,
                 Domain domain = {})
      : plan_(plan),
        l1_bytes_(l1_bytes),
        cells_(cells),
        unrolled_(domain.is_open_square() ? 0 : plan.halo),
        domain_(domain.is_open_square() ? std::move(domain) : domain.unrolled(unrolled_)),
        top_row_(counted_columns) {}

  std::string name() const override;
  Index workspace_bytes(Extent padded, Index cell_bytes) const override;
  Rect active_region(RawView cells) const override;
  engine::TileResult advance(const engine::TileStep& step, RawView cells, std::byte* workspace) override;
  engine::Forms forms() override;

  void absorb(const engine::TileStep& step, RawView cells, engine::Patch overflow) override;

  // Tiles stay bit-sliced while they and their halos fit.
  Index resident_bytes(Extent padded) const override;
  std::optional<engine::TileResult> advance_resident(const engine::TileStep& step, std::byte* state,
                                                     RawView body, std::span<const engine::Patch> halo,
                                                     std::span<const engine::Patch> edges) override;
  void write_back(const engine::TileStep& step, std::byte* state, RawView body) override;

  const device::Program& program() const override;
  Index device_workspace_bytes(Extent padded, Index cell_bytes) const override;
  engine::DeviceLaunch enqueue(const engine::TileStep& step, Index cell_bytes, device::Queue& queue) override;
  void enqueue_image(const device::View& from, const device::View& to, engine::Image image,
                     device::Queue& queue) override;

  // Both are for when no task runs, and give this rank's since the last call. Surplus is missing from the
  // grid.
  std::vector<SurplusGrains> take_surplus();
  std::vector<std::uint64_t> take_top_row();

 private:
  class TileSurplus;

  TileJob job_for(const engine::TileStep& step) const;
  bool counts_top_row(const engine::TileStep& step) const;
  void add_to_top_row(const engine::TileStep& step, std::span<const std::uint64_t> counts);
  template <class Sweeps>
  engine::TileResult count_top_row(const engine::TileStep& step, const Sweeps& sweeps);

  const Plan plan_;
  const Index l1_bytes_;
  const Extent cells_;
  const Margins unrolled_;  // by which the domain reaches past the grid
  const Domain domain_;
  std::mutex mutex_;  // guards the two below
  std::vector<std::uint64_t> top_row_;
  std::vector<SurplusGrains> surplus_;
};

}  // namespace scree::sandpile
