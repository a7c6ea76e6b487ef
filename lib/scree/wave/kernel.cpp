#include "scree/wave/kernel.hpp"

#include <numeric>

namespace scree::wave {

WaveKernel::WaveKernel(const Weights& weights, bool masked, const Plan& plan, std::span<const Place> probes,
                       Listener listener)
    : weights_(weights),
      masked_(masked),
      plan_(plan),
      probes_(probes),
      listener_(std::move(listener)),
      probes_by_row_(probes.size()),
      samples_({std::ssize(probes), probes.empty() ? 0 : engine::Rounds::kMostAtOnce * plan.depth}) {
  std::iota(probes_by_row_.begin(), probes_by_row_.end(), 0);
  std::sort(probes_by_row_.begin(), probes_by_row_.end(),
            [&](Index a, Index b) { return probes[a].row < probes[b].row; });
}

std::string WaveKernel::name() const {
  return std::string(weights_.is_plate ? "plate" : "wave") + (weights_.viscosity != 0 ? "_viscous" : "") +
         (masked_ ? "_masked" : "");
}

Index WaveKernel::workspace_bytes(Extent padded, Index /*cell_bytes*/) const {
  return wave::workspace_bytes(padded, plan_.trip, masked_, weights_.stages());
}

std::vector<Tap> WaveKernel::taps_for(const engine::TileStep& step) const {
  const View<double> samples = samples_.view();
  std::vector<Tap> taps;
  for (const Index probe : probes_by_row_) {
    const Place place{probes_[probe].row - step.padded.top, probes_[probe].column - step.padded.left};
    if (!step.owned.contains(place.row, place.column)) continue;
    taps.push_back({place.row, place.column,
                    &samples((step.steps_before - first_step_) % samples.height(), probe), samples.pitch()});
  }
  return taps;
}

engine::TileResult WaveKernel::advance(const engine::TileStep& step, RawView cells, std::byte* workspace) {
  const auto [left, top, right, bottom] = step.owned;
  std::vector<engine::Patch> halo;
  for (const Rect side : {Rect{0, 0, cells.width(), top}, Rect{0, bottom, cells.width(), cells.height()},
                          Rect{0, top, left, bottom}, Rect{right, top, cells.width(), bottom}}) {
    if (!side.empty()) halo.push_back({side, cells.window(side)});
  }
  return advance_streaming(step, cells.window(step.owned), halo, workspace);
}

engine::TileResult WaveKernel::advance_streaming(const engine::TileStep& step, RawView body,
                                                 std::span<const engine::Patch> halo, std::byte* workspace) {
  std::vector<Piece> pieces;
  for (const engine::Patch& patch : halo) pieces.push_back({patch.where, patch.cells.as<Point>()});
  std::vector<Tap> taps = taps_for(step);
  for (Index done = 0; done < step.steps; done += plan_.trip) {
    const Index steps = std::min(plan_.trip, step.steps - done);
    advance_tile({weights_,
                  masked_,
                  steps,
                  step.padded.extent(),
                  {step.owned, body.as<Point>()},
                  pieces,
                  taps,
                  workspace});
    for (Tap& tap : taps) tap.samples += steps * tap.stride;
  }
  return {.active = true, .last_change = step.steps};
}

Index WaveKernel::device_workspace_bytes(Extent padded, Index /*cell_bytes*/) const {
  return wave::device_workspace_bytes(padded, plan_.depth, std::ssize(probes_));
}

engine::DeviceLaunch WaveKernel::enqueue(const engine::TileStep& step, Index /*cell_bytes*/,
                                         device::Queue& queue) {
  const DeviceSteps steps(queue, weights_, step.padded.extent(), step.owned, step.steps, taps_for(step));
  return {steps.result(), [step, steps] {
            steps.deliver_samples();
            return engine::DeviceResult{step.owned, step.steps};
          }};
}

void WaveKernel::reached(Index steps) {
  if (probes_.empty() || !listener_) return;
  const Index top = (steps_heard_ - first_step_) % samples_.extent().height;
  const View<double> heard =
      samples_.view().window({0, top, std::ssize(probes_), top + steps - steps_heard_});
  listener_(steps_heard_ + 1, heard);
  // A probe on another rank's tile reads as zero.
  clear_cells(heard);
  steps_heard_ = steps;
}

}  // namespace scree::wave
