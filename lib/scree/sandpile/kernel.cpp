#include "scree/sandpile/kernel.hpp"

#include <algorithm>
#include <utility>

#include "codelets/programs.hpp"
#include "codelets/sandpile/bit_targets.hpp"
#include "codelets/sandpile/launch.hpp"
#include "scree/geometry/grid.hpp"

namespace scree::sandpile {
namespace {

// A resident state is one byte that says whether the planes hold the tile, then the planes.
constexpr std::byte kSliced{1};

BitPlanes resident_planes(const TileJob& job, std::byte* state) {
  const Extent extent = job.padded.extent();
  return {state + kWidestVectorBytes, extent, job.order,
          job.in_window(Rect::of(extent), 0, nullptr).first_colour, !job.sinks.none()};
}

void reflect(const BitPlanes& planes, const Reflection& image) {
  const RawGrid source(image.source.extent(), 1);
  const RawGrid target(image.source.extent(), 1);
  unslice(planes, image.source, source.view());
  copy_flipped(source.view(), target.view(), image.across);
  slice(planes, image.target, target.view());
}

// A small active region is cheaper to sweep in a window.
bool worth_slicing(RawView body, bool lazy) {
  const Rect unstable = find_unstable(body);
  return (!lazy || 3 * unstable.extent().cells() >= body.extent().cells()) &&
         find_tallest(body.window(unstable)) <= kTallestInBits;
}

}  // namespace

class TopplingKernel::TileSurplus : public Surplus {
 public:
  TileSurplus(TopplingKernel& kernel, Rect padded) : kernel_(kernel), padded_(padded) {}

  void keep(Index row, Index column, std::uint64_t grains) noexcept override {
    const std::lock_guard lock(kernel_.mutex_);
    kernel_.surplus_.push_back({padded_.top + row, padded_.left + column, grains});
  }

 private:
  TopplingKernel& kernel_;
  Rect padded_;
};

std::string TopplingKernel::name() const {
  return (plan_.order == Order::synchronous ? "ssandpile_" : "asandpile_") + name_of(plan_.kernel);
}

engine::Forms TopplingKernel::forms() {
  if (plan_.overflow_zones) return {.overflow = this};
  engine::Forms forms{.symmetric = true, .images = this};
  if (plan_.kernel == sandpile::Kernel::bits) forms.resident = this;
  if (!needs_overflow_zone(plan_.kernel, plan_.order)) forms.device = this;
  return forms;
}

Index TopplingKernel::workspace_bytes(Extent padded, Index cell_bytes) const {
  return tile_workspace_bytes(plan_.kernel, plan_.order, padded, cell_bytes, !domain_.is_rectangle());
}

Rect TopplingKernel::active_region(RawView cells) const { return find_unstable(cells); }

TileJob TopplingKernel::job_for(const engine::TileStep& step) const {
  return {.kernel = plan_.kernel,
          .order = plan_.order,
          .sweeps = step.steps,
          .lazy = plan_.lazy,
          .overflow_depth = plan_.overflow_zones ? plan_.halo.left : 0,
          .padded = step.padded,
          .owned = step.owned,
          .l1_bytes = l1_bytes_,
          .sinks = domain_.sinks(step.padded.placed_in({unrolled_.left, unrolled_.top})).pruned(),
          .relays = plan_.relays.in(step.padded, cells_)};
}

bool TopplingKernel::counts_top_row(const engine::TileStep& step) const {
  return !top_row_.empty() && step.owned.placed_in(step.padded).top == 0;
}

void TopplingKernel::add_to_top_row(const engine::TileStep& step, std::span<const std::uint64_t> counts) {
  if (counts.empty()) return;
  const std::lock_guard lock(mutex_);
  for (std::size_t i = 0; i < counts.size(); ++i) top_row_[step.padded.left + i] += counts[i];
}

template <class Sweeps>
engine::TileResult TopplingKernel::count_top_row(const engine::TileStep& step, const Sweeps& sweeps) {
  TileJob job = job_for(step);
  std::vector<std::uint64_t> counts;
  if (counts_top_row(step)) {
    counts.resize(step.padded.width());
    job.top_row_topplings = counts.data();
  }
  const SweepResult result = sweeps(job);
  add_to_top_row(step, counts);
  return {result.active, result.last_toppling};
}

engine::TileResult TopplingKernel::advance(const engine::TileStep& step, RawView cells,
                                           std::byte* workspace) {
  TileSurplus surplus(*this, step.padded);
  return count_top_row(step, [&](const TileJob& job) { return topple_tile(cells, job, workspace, surplus); });
}

void TopplingKernel::absorb(const engine::TileStep& step, RawView cells, engine::Patch overflow) {
  TileSurplus surplus(*this, step.padded);
  add_heights(overflow.cells, cells, overflow.where, surplus);
}

Index TopplingKernel::resident_bytes(Extent padded) const {
  return kWidestVectorBytes + used_plane_bytes(padded, !domain_.is_rectangle());
}

std::optional<engine::TileResult> TopplingKernel::advance_resident(const engine::TileStep& step,
                                                                   std::byte* state, RawView body,
                                                                   std::span<const engine::Patch> halo,
                                                                   std::span<const engine::Patch> edges) {
  const TileJob tile = job_for(step);
  const BitPlanes planes = resident_planes(tile, state);
  if (*state != kSliced && !worth_slicing(body, plan_.lazy)) return std::nullopt;
  const auto fits = [&](const engine::Patch& patch) { return slice(planes, patch.where, patch.cells); };
  if (!std::all_of(halo.begin(), halo.end(), fits) || (*state != kSliced && !fits({step.owned, body}))) {
    write_back(step, state, body);
    *state = {};
    return std::nullopt;
  }

  if (std::exchange(*state, kSliced) != kSliced) mark_sinks(planes, tile.sinks);
  for_each_reflection(plan_.boundaries, cells_, step.padded,
                      [&](const Reflection& image) { reflect(planes, image); });
  const engine::TileResult result = count_top_row(step, [&](const TileJob& job) {
    SweepJob sweeps = job.in_window(Rect::of(planes.extent), job.sweeps, nullptr);
    sweeps.needs_only_watched = true;
    return sweep_bits(planes, sweeps);
  });
  for (const engine::Patch& edge : edges) unslice(planes, edge.where, edge.cells);
  return result;
}

void TopplingKernel::write_back(const engine::TileStep& step, std::byte* state, RawView body) {
  if (*state == kSliced) unslice(resident_planes(job_for(step), state), step.owned, body);
}

const device::Program& TopplingKernel::program() const { return sandpile_program(); }

Index TopplingKernel::device_workspace_bytes(Extent padded, Index cell_bytes) const {
  return sandpile::device_workspace_bytes(padded, cell_bytes);
}

engine::DeviceLaunch TopplingKernel::enqueue(const engine::TileStep& step, Index cell_bytes,
                                             device::Queue& queue) {
  const DeviceSweeps sweeps(queue, job_for(step), cell_bytes, counts_top_row(step));
  return {sweeps.result(), [this, step, sweeps] {
            add_to_top_row(step, sweeps.top_row_topplings());
            return engine::DeviceResult{sweeps.unstable(), sweeps.last_toppling()};
          }};
}

void TopplingKernel::enqueue_image(const device::View& from, const device::View& to, engine::Image image,
                                   device::Queue& queue) {
  const auto [width, height] = from.extent;
  if (image == engine::Image::transposed) return enqueue_copy(queue, from, 1, from.pitch, to);
  if (image == engine::Image::across)
    return enqueue_copy(queue, from.window({width - 1, 0, width, 1}), from.pitch, -1, to);
  enqueue_copy(queue, from.window({0, height - 1, 1, height}), -from.pitch, 1, to);
}

std::vector<SurplusGrains> TopplingKernel::take_surplus() { return std::exchange(surplus_, {}); }

std::vector<std::uint64_t> TopplingKernel::take_top_row() {
  return std::exchange(top_row_, std::vector<std::uint64_t>(top_row_.size()));
}

}  // namespace scree::sandpile
