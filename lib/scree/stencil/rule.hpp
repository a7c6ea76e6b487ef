// A user's rule, as the engine sees it.
#pragma once

#include "scree/engine/rule.hpp"
#include "scree/runtime/devices.hpp"
#include "scree/stencil/form.hpp"

namespace scree::stencil::detail {

// Whether there are accelerators, and the rule has a form for every kind of them.
bool suits_accelerators(const Form& form, runtime::Devices devices);

// Nothing is known of a rule but that it depends on its neighbourhood alone. So any cell may change at first,
// and a tile is restless if its last step changed it: where none did, the next can't.
class StencilRule : public engine::Rule {
 public:
  StencilRule(const Form& form, Index depth, bool on_accelerators)
      : form_(form), depth_(depth), on_accelerators_(on_accelerators) {}

  std::string name() const override;
  engine::Exchange exchange() const override { return engine::Exchange::ghost; }
  Index workspace_bytes(Extent padded, Index cell_bytes) const override;
  Rect unrest(RawView cells) const override { return cells.bounds(); }
  engine::TileReport advance(const engine::TileStep& step, RawView cells, std::byte* workspace) override;

  bool streams() const override { return true; }
  engine::TileReport advance_streaming(const engine::TileStep& step, RawView body,
                                       std::span<const engine::Patch> halo, std::byte* workspace) override;

  const device::Program* device_program() const override {
    return on_accelerators_ ? form_.program : nullptr;
  }
  Index device_workspace_bytes(Extent padded, Index cell_bytes) const override;
  engine::DeviceWork enqueue(const engine::TileStep& step, Index cell_bytes, device::Queue& queue) override;

 private:
  const Form& form_;
  const Index depth_;
  const bool on_accelerators_;
};

}  // namespace scree::stencil::detail
