#include "scree/stencil/launch.hpp"

#include <cstring>

#include "scree/geometry/error.hpp"
#include "scree/stencil/parameters.hpp"

namespace scree::stencil::detail {
namespace {

// Two copies of the tile, then the constants, and last the report.
StepParameters lay_out_workspace(const Form& form, Extent padded) {
  const auto after = [](Index start, Index bytes) { return round_up(start + bytes, 256); };
  StepParameters places{};
  places.padded = padded;
  places.to = after(0, padded.cells() * form.cell_bytes);
  places.rule = 2 * places.to;
  places.outside = after(places.rule, std::ssize(form.rule));
  places.value_bits = after(places.outside, std::ssize(form.outside));
  places.report = after(places.value_bits, form.cell_bytes);
  return places;
}

void send_constants(device::Queue& queue, const Form& form, const StepParameters& places) {
  const StepReport blank{0, 0, 0, 1 + 0x1p-12F};
  std::vector<std::byte> constants(places.report + sizeof(blank) - places.rule);
  const auto put = [&](Index place, std::span<const std::byte> bytes) {
    std::memcpy(&constants[place - places.rule], bytes.data(), bytes.size());
  };
  put(places.rule, form.rule);
  put(places.outside, form.outside);
  put(places.value_bits, form.value_bits);
  put(places.report, std::as_bytes(std::span(&blank, 1)));
  queue.send(constants, places.rule);
}

}  // namespace

void refuse_reading_past_radius() {
  throw InputError("The rule read a cell beyond its radius; raise kRadius.");
}

Index device_workspace_bytes(const Form& form, Extent padded) {
  return lay_out_workspace(form, padded).report + Index{sizeof(StepReport)};
}

DeviceSteps::DeviceSteps(device::Queue& queue, const Form& form, Extent padded, Rect owned, Index steps) {
  StepParameters launch = lay_out_workspace(form, padded);
  send_constants(queue, form, launch);
  launch.owned = owned;
  const auto [left, top, right, bottom] = form.boundaries;
  for (const BoundaryKind side : {bottom, right, top, left})
    launch.mirrors = 2 * launch.mirrors + (is_mirror(side) ? 1 : 0);
  for (launch.step = 1; launch.step <= steps; ++launch.step) {
    launch.computed = owned.grown((steps - launch.step) * form.radius).clipped(Rect::of(padded));
    const Index blocks = divide_up(launch.computed.width(), device::kBlockThreads) * launch.computed.height();
    queue.launch(*form.program, blocks, std::as_bytes(std::span(&launch, 1)));
    std::swap(launch.from, launch.to);
  }
  result_ = launch.from;
  report_ = queue.fetch(launch.report, sizeof(StepReport));
}

Index DeviceSteps::last_change() const {
  StepReport report{};
  std::memcpy(&report, report_.get(), sizeof(report));
  if (report.read_past_radius != 0) refuse_reading_past_radius();
  if (report.fuses != 0)
    throw InputError("Compile the rule with nvcc -fmad=false, or the GPU's results differ from the CPU's.");
  return report.last_change;
}

}  // namespace scree::stencil::detail
