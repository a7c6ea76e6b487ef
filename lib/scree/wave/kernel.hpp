// The wave as the engine sees it.
#pragma once

#include <vector>

#include "codelets/wave/launch.hpp"
#include "codelets/wave/tile.hpp"
#include "scree/engine/kernel.hpp"
#include "scree/engine/rounds.hpp"
#include "scree/wave/plan.hpp"
#include "scree/wave/probes.hpp"
#include "scree/wave/sheet.hpp"

namespace scree::wave {

// Point updates a second on a core, roughly.
inline double usual_rate(const Weights& weights) { return 2.5e9 / weights.stages(); }

inline engine::Plan engine_plan(const Plan& plan, const Weights& weights) {
  return {.tile = plan.tile,
          .depth = plan.depth,
          .halo = plan.trip * weights.stages(),
          .lazy = false,
          .sharing = plan.sharing,
          .always_active = true,
          .rounds_at_once = engine::Rounds::kMostAtOnce};
}

// Good for one simulation. The listener hears its steps counted from 1.
class WaveKernel : public engine::Kernel, engine::StreamingForm, engine::ResidentForm, engine::DeviceForm {
 public:
  WaveKernel(const Weights& weights, bool masked, const Plan& plan, std::span<const Place> probes,
             Listener listener, Index l1_bytes = runtime::Machine().l1_bytes);

  std::string name() const override;
  Index workspace_bytes(Extent padded, Index cell_bytes) const override;
  Rect active_region(RawView cells) const override { return cells.bounds(); }
  engine::TileResult advance(const engine::TileStep& step, RawView cells, std::byte* workspace) override;
  engine::Forms forms() override { return {.streaming = this, .resident = this, .device = this}; }
  void reached(Index steps) override;

  engine::TileResult advance_streaming(const engine::TileStep& step, RawView body,
                                       std::span<const engine::Patch> halo, std::byte* workspace) override;

  Index resident_bytes(Extent padded) const override;
  std::optional<engine::TileResult> advance_resident(const engine::TileStep& step, std::byte* state,
                                                     RawView body, std::span<const engine::Patch> halo,
                                                     std::span<const engine::Patch> edges) override;
  void write_back(const engine::TileStep& step, std::byte* state, RawView body) override;
  bool has_stale_bodies() const override { return steps_heard_ != last_step_; }

  const device::Program& program() const override { return program_for(weights_); }
  Index device_workspace_bytes(Extent padded, Index cell_bytes) const override;
  engine::DeviceLaunch enqueue(const engine::TileStep& step, Index cell_bytes, device::Queue& queue) override;

  // Before each `Simulation::advance`, since the last one may have ended in the middle of a round.
  void begin_rounds(Index steps) {
    first_step_ = steps_heard_;
    last_step_ = first_step_ + steps;
  }

 private:
  void advance_points(const engine::TileStep& step, RawView body, std::span<const Piece> halo,
                      std::byte* workspace, Residence residence = {},
                      std::span<const Piece> edges = {}) const;
  std::vector<Tap> taps_for(const engine::TileStep& step) const;

  const Weights weights_;
  const bool masked_;
  const Plan plan_;
  const std::span<const Place> probes_;
  const Listener listener_;
  const Index l1_bytes_;
  std::vector<Index> probes_by_row_;
  Grid<double> samples_;  // of all the rounds that can be running
  Index first_step_ = 0;  // of the present rounds
  Index last_step_ = 0;
  Index steps_heard_ = 0;
};

}  // namespace scree::wave
