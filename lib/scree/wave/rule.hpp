// The wave as the engine sees it.
#pragma once

#include <vector>

#include "codelets/programs.hpp"
#include "codelets/wave/tile.hpp"
#include "scree/engine/rule.hpp"
#include "scree/wave/plan.hpp"
#include "scree/wave/probes.hpp"
#include "scree/wave/sheet.hpp"

namespace scree::wave {

// Good for one run. The listener hears its steps counted from 1.
class WaveRule : public engine::Rule {
 public:
  WaveRule(const Weights& weights, bool masked, const Plan& plan, std::span<const Place> probes,
           Listener listener);

  std::string name() const override { return masked_ ? "wave_masked" : "wave"; }
  engine::Exchange exchange() const override { return engine::Exchange::ghost; }
  Index workspace_bytes(Extent padded, Index cell_bytes) const override;
  Rect unrest(RawView cells) const override { return cells.bounds(); }
  engine::TileReport advance(const engine::TileStep& step, RawView cells, std::byte* workspace) override;

  bool streams() const override { return true; }
  engine::TileReport advance_streaming(const engine::TileStep& step, RawView body,
                                       std::span<const engine::Patch> halo, std::byte* workspace) override;
  void reached(Index steps) override;

  const device::Program* device_program() const override { return &wave_program(); }
  Index device_workspace_bytes(Extent padded, Index cell_bytes) const override;
  engine::DeviceWork enqueue(const engine::TileStep& step, Index cell_bytes, device::Queue& queue) override;

 private:
  std::vector<Tap> taps_for(const engine::TileStep& step) const;

  const Weights weights_;
  const bool masked_;
  const Plan plan_;
  const std::span<const Place> probes_;
  const Listener listener_;
  std::vector<Index> probes_by_row_;
  Grid<double> samples_;  // of the two rounds that can be running
  Index steps_heard_ = 0;
};

}  // namespace scree::wave
