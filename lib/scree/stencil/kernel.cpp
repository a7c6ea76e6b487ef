#include "scree/stencil/kernel.hpp"

#include <cxxabi.h>

#include <cctype>
#include <cstdlib>

#include "scree/runtime/simulator.hpp"
#include "scree/stencil/launch.hpp"
#include "scree/stencil/pass.hpp"

namespace scree::stencil::detail {
namespace {

engine::TileResult result_of(const engine::TileStep& step, Index last_change) {
  return {.active = last_change == step.steps, .last_change = last_change};
}

}  // namespace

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
  return pass_workspace_bytes(form_, padded.width, depth_);
}

engine::TileResult StencilKernel::advance(const engine::TileStep& step, RawView cells, std::byte* workspace) {
  const engine::Patch whole{cells.bounds(), cells};
  return result_of(step, pass_through(form_, step, {&whole, 1}, cells.window(step.owned), workspace));
}

engine::TileResult StencilKernel::advance_streaming(const engine::TileStep& step, RawView body,
                                                    std::span<const engine::Patch> halo,
                                                    std::byte* workspace) {
  std::vector<engine::Patch> pieces(halo.begin(), halo.end());
  pieces.push_back({step.owned, body});
  return result_of(step, pass_through(form_, step, pieces, body, workspace));
}

Index StencilKernel::device_workspace_bytes(Extent padded, Index /*cell_bytes*/) const {
  return detail::device_workspace_bytes(form_, padded);
}

engine::DeviceLaunch StencilKernel::enqueue(const engine::TileStep& step, Index /*cell_bytes*/,
                                            device::Queue& queue) {
  const DeviceSteps steps(queue, form_, step.padded.extent(), step.owned, step.steps);
  return {steps.result(), [step, steps] {
            const engine::TileResult result = result_of(step, steps.last_change());
            return engine::DeviceResult{result.active ? step.owned : Rect{}, result.last_change};
          }};
}

}  // namespace scree::stencil::detail
