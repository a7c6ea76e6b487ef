// Percolation in 2+1 dimensions as the engine sees it.
#pragma once

#include "codelets/percolation/torus.hpp"
#include "scree/percolation/kernel.hpp"

namespace scree::percolation {

// Tiles must be whole rings across.
class TorusKernel : public PercolationKernel {
 public:
  TorusKernel(const Thresholds& thresholds, Ring ring, Index torus_lines, Index first_row)
      : PercolationKernel(thresholds, ring, first_row), torus_lines_(torus_lines) {}

  std::string name() const override { return PercolationKernel::name() + "_torus"; }
  // A team would cut the rings.
  engine::Forms forms() override { return {.device = device_form(), .divisible = false}; }
  Index workspace_bytes(Extent padded, Index /*cell_bytes*/) const override {
    return torus_workspace_bytes(ring_, padded.height);
  }

  engine::TileResult advance(const engine::TileStep& step, RawView cells, std::byte* workspace) override {
    count(with_wet_sites(advance_tori, tori_for(step, cells.as<Word>(), workspace)) * step.owned.height(),
          ring_.width());
    return {.active = !active_region(cells.window(step.owned)).empty(), .last_change = step.steps};
  }

  const device::Program& program() const override { return percolation_torus_program(); }
  Index device_workspace_bytes(Extent padded, Index /*cell_bytes*/) const override {
    return device_torus_bytes(padded);
  }

  engine::DeviceLaunch enqueue(const engine::TileStep& step, Index /*cell_bytes*/,
                               device::Queue& queue) override {
    return launch_of(DeviceRows(queue, tori_for(step, {nullptr, step.padded.extent()}, nullptr)), step,
                     step.steps * step.owned.extent().cells() / ring_.words(), ring_.width());
  }

 private:
  TorusJob tori_for(const engine::TileStep& step, View<Word> words, std::byte* workspace) const {
    return {thresholds_,
            ring_,
            torus_lines_,
            words,
            step.owned.height(),
            step.padded.top,
            step.padded.left / ring_.words(),
            first_row_ + step.steps_before,
            step.steps,
            workspace};
  }

  const Index torus_lines_;
};

}  // namespace scree::percolation
