#include "scree/sandpile/lattice/kernel.hpp"

#include <fmt/format.h>

#include "codelets/lattice/lanes.hpp"
#include "codelets/lattice/launch.hpp"
#include "codelets/lattice/tile.hpp"
#include "codelets/lattice/window.hpp"
#include "codelets/programs.hpp"

namespace scree::sandpile::lattice {
namespace {

// A resident state is one byte that says whether the planes hold the tile, then the planes.
constexpr std::byte kSliced{1};

}  // namespace

LatticeKernel::LatticeKernel(const Plan& plan, Extent cells, Domain domain)
    : domain_(std::move(domain)),
      whole_{.graph = domain_.graph(cells),
             .padded = {},
             .owned = {},
             .lazy = plan.lazy,
             .uses_bits = plan.kernel == sandpile::Kernel::bits,
             .sinks = domain_.sinks(Rect::of(cells))} {}

// A team would cut an axis that closes in the kernel.
engine::Forms LatticeKernel::forms() {
  return {.resident = whole_.uses_bits ? this : nullptr,
          .device = this,
          .divisible = !domain_.connectivity().periodic.any()};
}

std::string LatticeKernel::name() const {
  return fmt::format("sandpile_{}_{}", description_of(whole_.graph.lattice).name,
                     whole_.uses_bits ? "bits" : "avx");
}

LatticeJob LatticeKernel::job_for(const engine::TileStep& step) const {
  LatticeJob job = whole_;
  job.padded = step.padded;
  job.owned = step.owned;
  job.sweeps = step.steps;
  return job;
}

Index LatticeKernel::workspace_bytes(Extent padded, Index cell_bytes) const {
  return lattice_workspace_bytes(whole_.graph, padded, cell_bytes);
}

Rect LatticeKernel::active_region(RawView cells) const { return find_at_least(cells, whole_.graph.degree()); }

engine::TileResult LatticeKernel::advance(const engine::TileStep& step, RawView cells, std::byte* workspace) {
  const SweepResult result = topple_lattice_tile(cells, job_for(step), workspace);
  return {result.active, result.last_toppling};
}

Index LatticeKernel::resident_bytes(Extent padded) const {
  return kWidestVectorBytes + FlatPlanes::most_bytes(largest_shape(whole_.graph, padded));
}

std::optional<engine::TileResult> LatticeKernel::advance_resident(const engine::TileStep& step,
                                                                  std::byte* state, RawView body,
                                                                  std::span<const engine::Patch> halo,
                                                                  std::span<const engine::Patch> edges) {
  const LatticeJob job = job_for(step);
  const bool is_new = *state != kSliced;
  // A small active region is cheaper to sweep in a window.
  if (is_new && job.lazy && 3 * active_region(body).extent().cells() < body.extent().cells())
    return std::nullopt;
  if (is_new && find_tallest(body) > tallest_in_bits(job.graph.degree())) return std::nullopt;
  const FlatWindow window = FlatWindow::whole(job);
  const FlatPlanes planes{window.shape(), state + kWidestVectorBytes};
  const auto fits = [&](const engine::Patch& patch) {
    return window.put(planes, patch.where, patch.cells, is_new);
  };
  if (!std::ranges::all_of(halo, fits) || (is_new && !fits({step.owned, body}))) {
    write_back(step, state, body);
    *state = {};
    return std::nullopt;
  }
  *state = kSliced;
  const SweepResult result = sweep_flat_bits(planes, job.sweeps, job.lazy);
  for (const engine::Patch& edge : edges) window.take(planes, edge.where, edge.cells);
  return engine::TileResult{result.active, result.last_toppling};
}

void LatticeKernel::write_back(const engine::TileStep& step, std::byte* state, RawView body) {
  if (*state != kSliced) return;
  const FlatWindow window = FlatWindow::whole(job_for(step));
  window.take(FlatPlanes{window.shape(), state + kWidestVectorBytes}, step.owned, body);
}

const device::Program& LatticeKernel::program() const { return lattice_program(); }

Index LatticeKernel::device_workspace_bytes(Extent padded, Index cell_bytes) const {
  return lattice_device_bytes(padded, cell_bytes);
}

engine::DeviceLaunch LatticeKernel::enqueue(const engine::TileStep& step, Index cell_bytes,
                                            device::Queue& queue) {
  const DeviceLatticeSweeps sweeps(queue, job_for(step), cell_bytes);
  return {sweeps.result(), [sweeps] {
            return engine::DeviceResult{sweeps.unstable(), sweeps.last_toppling()};
          }};
}

}  // namespace scree::sandpile::lattice
