// The sandpile as the engine sees it.
#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "scree/engine/rule.hpp"
#include "scree/sandpile/domain.hpp"
#include "scree/sandpile/mirror.hpp"
#include "scree/sandpile/plan.hpp"

namespace scree::sandpile {

// Grains that a cell had no room for.
struct SurplusGrains {
  Index row = 0;
  Index column = 0;
  std::uint64_t grains = 0;
};

class TopplingRule : public engine::Rule {
 public:
  // Unless it is empty, the topplings of the grid's top row are added to `top_row`.
  // With mirrors, the grid ends a halo past them, and each task makes those images anew.
  // Cells outside the domain may be left holding anything.
  TopplingRule(const Plan& plan, Index l1_bytes, std::span<std::uint64_t> top_row = {},
               std::optional<Mirrors> mirrors = {}, Domain domain = {})
      : plan_(plan), l1_bytes_(l1_bytes), mirrors_(mirrors), domain_(std::move(domain)), top_row_(top_row) {}

  std::string name() const override;
  engine::Exchange exchange() const override;
  Index workspace_bytes(Extent padded, Index cell_bytes) const override;
  Rect unrest(RawView cells) const override;
  engine::TileReport advance(const engine::TileStep& step, RawView cells, std::byte* workspace) override;
  void absorb(const engine::TileStep& step, RawView cells, engine::Patch overflow) override;

  // Tiles stay bit-sliced while they and their halos fit.
  Index resident_bytes(Extent padded) const override;
  std::optional<engine::TileReport> advance_resident(const engine::TileStep& step, std::byte* state,
                                                     RawView body, std::span<const engine::Patch> halo,
                                                     std::span<const engine::Patch> edges) override;
  void write_back(const engine::TileStep& step, std::byte* state, RawView body) override;

  const device::Program* device_program() const override;
  Index device_workspace_bytes(Extent padded, Index cell_bytes) const override;
  engine::DeviceWork enqueue(const engine::TileStep& step, Index cell_bytes, device::Queue& queue) override;
  bool divisible() const override { return !mirrors_; }

  // After a run, these are missing from the grid.
  std::vector<SurplusGrains> take_surplus();

 private:
  class TileSurplus;

  TileJob job_for(const engine::TileStep& step) const;
  bool counts_top_row(const engine::TileStep& step) const;
  void add_to_top_row(const engine::TileStep& step, std::span<const std::uint64_t> counts);
  template <class Sweeps>
  engine::TileReport count_top_row(const engine::TileStep& step, const Sweeps& sweeps);

  const Plan plan_;
  const Index l1_bytes_;
  const std::optional<Mirrors> mirrors_;
  const Domain domain_;
  std::mutex mutex_;  // guards the two below
  std::span<std::uint64_t> top_row_;
  std::vector<SurplusGrains> surplus_;
};

}  // namespace scree::sandpile
