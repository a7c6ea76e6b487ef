// A user's rule, as the engine sees it.
#pragma once

#include "scree/engine/kernel.hpp"
#include "scree/runtime/devices.hpp"
#include "scree/stencil/job.hpp"

namespace scree::stencil::detail {

// Whether there are accelerators, and the rule has a form for every kind of them.
bool suits_accelerators(const Form& form, runtime::Devices devices);

struct KernelSettings {
  Index depth = 1;
  Index tile_width = 0;  // of a solid field
  bool on_accelerators = false;
  Index first_step = 0;  // the field's, when the engine's simulation begins
  const engine::ReadOnlyCells* read_only = nullptr;
};

// Nothing is known of a rule but what it depends on. So any cell may change at first. Unless the job keeps it
// awake, a tile is then active if its last step changed it: where none did, the next can't.
class StencilKernel : public engine::Kernel, engine::StreamingForm, engine::DeviceForm {
 public:
  StencilKernel(Job& job, const KernelSettings& settings) : job_(job), settings_(settings) {}

  std::string name() const override;
  Index workspace_bytes(Extent padded, Index cell_bytes) const override;
  Rect active_region(RawView cells) const override { return cells.bounds(); }
  engine::TileResult advance(const engine::TileStep& step, RawView cells, std::byte* workspace) override;
  engine::Forms forms() override {
    return {.streaming = this,
            .device = settings_.on_accelerators ? static_cast<DeviceForm*>(this) : nullptr,
            .read_only = settings_.read_only};
  }
  Index sites_in_cell() const override { return job_.shape.pencil(); }

  engine::TileResult advance_streaming(const engine::TileStep& step, RawView body,
                                       std::span<const engine::Patch> halo, std::byte* workspace) override;

  const device::Program& program() const override;
  Index device_workspace_bytes(Extent padded, Index cell_bytes) const override;
  engine::DeviceLaunch enqueue(const engine::TileStep& step, Index cell_bytes, device::Queue& queue) override;

 private:
  // The patches cover the padded tile.
  engine::TileResult pass(const engine::TileStep& step, RawView body, std::span<const engine::Patch> patches,
                          std::byte* workspace);
  TileSteps steps_of(const engine::TileStep& step) const;
  engine::TileResult result_of(const TileSteps& steps, const StepsDone& done) const;

  Job& job_;
  const Form& form_ = job_.form;
  const KernelSettings settings_;
};

}  // namespace scree::stencil::detail
