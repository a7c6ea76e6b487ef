#include "scree/wave/kernel.hpp"

#include <numeric>
#include <utility>

namespace scree::wave {
namespace {

// A tile's resident state is this, and then its spill.
struct alignas(64) ResidentHeader {
  bool is_resident;

  static ResidentHeader& in(std::byte* state) { return *reinterpret_cast<ResidentHeader*>(state); }
  Point* spill() { return reinterpret_cast<Point*>(this + 1); }
};

std::vector<Piece> pieces_of(std::span<const engine::Patch> patches) {
  std::vector<Piece> pieces;
  for (const engine::Patch& patch : patches) pieces.push_back({patch.where, patch.cells.as<Point>()});
  return pieces;
}

}  // namespace

WaveKernel::WaveKernel(const Weights& weights, bool masked, const Plan& plan, std::span<const Place> probes,
                       Listener listener, Index l1_bytes)
    : weights_(weights),
      masked_(masked),
      plan_(plan),
      probes_(probes),
      listener_(std::move(listener)),
      l1_bytes_(l1_bytes),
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
  advance_points(step, body, pieces_of(halo), workspace);
  return {.active = true, .last_change = step.steps};
}

Index WaveKernel::resident_bytes(Extent padded) const {
  const Index points = spill_points(padded, 2 * plan_.trip * weights_.stages());
  return points == 0 ? 0 : Index{sizeof(ResidentHeader)} + points * Index{sizeof(Point)};
}

std::optional<engine::TileResult> WaveKernel::advance_resident(const engine::TileStep& step, std::byte* state,
                                                               RawView body,
                                                               std::span<const engine::Patch> halo,
                                                               std::span<const engine::Patch> edges) {
  ResidentHeader& header = ResidentHeader::in(state);
  // After the last step the points are usually wanted, and it costs least to make them at once.
  const Residence residence{header.spill(), header.is_resident, step.steps_before + step.steps != last_step_};
  advance_points(step, body, pieces_of(halo), step.workspace, residence, pieces_of(edges));
  header.is_resident = residence.at_end;
  return engine::TileResult{.active = true, .last_change = step.steps};
}

void WaveKernel::write_back(const engine::TileStep& step, std::byte* state, RawView body) {
  ResidentHeader& header = ResidentHeader::in(state);
  if (std::exchange(header.is_resident, false))
    make_plain(step.padded.extent(), {step.owned, body.as<Point>()}, header.spill());
}

// Only a lone tile takes several trips, and it is never resident.
void WaveKernel::advance_points(const engine::TileStep& step, RawView body, std::span<const Piece> halo,
                                std::byte* workspace, Residence residence,
                                std::span<const Piece> edges) const {
  std::vector<Tap> taps = taps_for(step);
  for (Index done = 0; done < step.steps; done += plan_.trip) {
    const Index steps = std::min(plan_.trip, step.steps - done);
    advance_tile({weights_,
                  masked_,
                  steps,
                  step.padded.extent(),
                  {step.owned, body.as<Point>()},
                  halo,
                  taps,
                  workspace,
                  residence,
                  edges,
                  l1_bytes_});
    for (Tap& tap : taps) tap.samples += steps * tap.stride;
  }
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
  const Index last_heard = std::exchange(steps_heard_, steps);
  if (probes_.empty() || !listener_) return;
  const Index top = (last_heard - first_step_) % samples_.extent().height;
  const View<double> heard = samples_.view().window({0, top, std::ssize(probes_), top + steps - last_heard});
  listener_(last_heard + 1, heard);
  // A probe on another rank's tile reads as zero.
  clear_cells(heard);
}

}  // namespace scree::wave
