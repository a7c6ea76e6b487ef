// A user's rule, as the engine sees it.
#pragma once

#include "scree/engine/kernel.hpp"
#include "scree/runtime/devices.hpp"
#include "scree/stencil/form.hpp"

namespace scree::stencil::detail {

// Whether there are accelerators, and the rule has a form for every kind of them.
bool suits_accelerators(const Form& form, runtime::Devices devices);

// Nothing is known of a rule but that it depends on its neighbourhood alone. So any cell may change at first,
// and a tile is active if its last step changed it: where none did, the next can't.
class StencilKernel : public engine::Kernel, engine::StreamingForm, engine::DeviceForm {
 public:
  StencilKernel(const Form& form, Index depth, bool on_accelerators)
      : form_(form), depth_(depth), on_accelerators_(on_accelerators) {}

  std::string name() const override;
  Index workspace_bytes(Extent padded, Index cell_bytes) const override;
  Rect active_region(RawView cells) const override { return cells.bounds(); }
  engine::TileResult advance(const engine::TileStep& step, RawView cells, std::byte* workspace) override;
  engine::Forms forms() override {
    return {.streaming = this, .device = on_accelerators_ ? static_cast<DeviceForm*>(this) : nullptr};
  }

  engine::TileResult advance_streaming(const engine::TileStep& step, RawView body,
                                       std::span<const engine::Patch> halo, std::byte* workspace) override;

  const device::Program& program() const override { return *form_.program; }
  Index device_workspace_bytes(Extent padded, Index cell_bytes) const override;
  engine::DeviceLaunch enqueue(const engine::TileStep& step, Index cell_bytes, device::Queue& queue) override;

 private:
  const Form& form_;
  const Index depth_;
  const bool on_accelerators_;
};

}  // namespace scree::stencil::detail
