#include "scree/stencil/kernel.hpp"

#include <cxxabi.h>

#include <cctype>
#include <cstdlib>

#include "scree/runtime/simulator.hpp"
#include "scree/stencil/launch.hpp"
#include "scree/stencil/pencils.hpp"
#include "scree/stencil/ring.hpp"

namespace scree::stencil::detail {

bool suits_accelerators(const Form& form, runtime::Devices devices) {
  // A simulated GPU runs no code.
  if (runtime::is_simulated()) return devices.cuda;
  return (devices.opencl || devices.cuda) && (!devices.opencl || form.program->opencl_source != nullptr) &&
         (!devices.cuda || form.program->cuda_kernel != nullptr);
}

// The end of the type's name, fit for the file of a performance model.
std::string StencilKernel::name() const {
  constexpr std::size_t kLongest = 40;
  const std::unique_ptr<char, void (*)(void*)> readable(
      abi::__cxa_demangle(form_.type_name, nullptr, nullptr, nullptr), std::free);
  std::string type = readable ? readable.get() : form_.type_name;
  std::replace_if(
      type.begin(), type.end(), [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return "stencil_" + type.substr(type.size() - std::min(type.size(), kLongest));
}

Index StencilKernel::workspace_bytes(Extent padded, Index /*cell_bytes*/) const {
  const Triple size = job_.shape.box_of(Rect::of(padded)).extent();
  return job_.shape.is_flat() ? Ring(form_, size, settings_.depth).bytes()
                              : pencils_workspace_bytes(form_, size, settings_.depth, settings_.tile_width);
}

TileSteps StencilKernel::steps_of(const engine::TileStep& step) const {
  return job_.steps_of(step.padded, step.owned, settings_.first_step + step.steps_before, step.steps);
}

engine::TileResult StencilKernel::result_of(const TileSteps& steps, const StepsDone& done) const {
  job_.note(steps, done);
  const Index last_change = steps.reduces ? steps.steps : done.last_change;
  return {.active = last_change == steps.steps, .last_change = last_change};
}

engine::TileResult StencilKernel::advance(const engine::TileStep& step, RawView cells, std::byte* workspace) {
  const engine::Patch whole{cells.bounds(), cells};
  return pass(step, cells.window(step.owned), {&whole, 1}, workspace);
}

engine::TileResult StencilKernel::advance_streaming(const engine::TileStep& step, RawView body,
                                                    std::span<const engine::Patch> halo,
                                                    std::byte* workspace) {
  std::vector<engine::Patch> patches(halo.begin(), halo.end());
  patches.push_back({step.owned, body});
  return pass(step, body, patches, workspace);
}

engine::TileResult StencilKernel::pass(const engine::TileStep& step, RawView body,
                                       std::span<const engine::Patch> patches, std::byte* workspace) {
  const Shape& shape = job_.shape;
  TileCells cells{shape.piece_of(step.owned, body), {}, {}};
  for (const auto& [where, patch] : patches) cells.pieces.push_back(shape.piece_of(where, patch));
  if (form_.has_read_only()) cells.read_only = {shape.piece_of(step.read_only.bounds(), step.read_only)};
  const TileSteps steps = steps_of(step);
  StepsDone done;
  shape.is_flat() ? pass_through(form_, steps, cells, workspace, done)
                  : pass_through_pencils(form_, steps, cells, settings_.tile_width, workspace, done);
  return result_of(steps, done);
}

const device::Program& StencilKernel::program() const {
  return job_.has_reduction() ? *form_.reducing_program : *form_.program;
}

Index StencilKernel::device_workspace_bytes(Extent padded, Index /*cell_bytes*/) const {
  return detail::device_workspace_bytes(form_, job_.largest_steps(padded, settings_.depth));
}

engine::DeviceLaunch StencilKernel::enqueue(const engine::TileStep& step, Index /*cell_bytes*/,
                                            device::Queue& queue) {
  const TileSteps steps = steps_of(step);
  if (const device::View& cells = step.read_only_on_device; form_.has_read_only()) {
    queue.copy(cells, {nullptr, read_only_offset(form_, steps.padded.extent()), cells.extent,
                       cells.extent.width, cells.cell_bytes});
  }
  const DeviceSteps launched(queue, form_, steps);
  return {launched.result(), [this, owned = step.owned, steps, launched] {
            const engine::TileResult result = result_of(steps, launched.finish());
            return engine::DeviceResult{result.active ? owned : Rect{}, result.last_change};
          }};
}

}  // namespace scree::stencil::detail
