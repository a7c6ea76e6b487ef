#include "scree/runtime/gpu_choice.hpp"

#include <fmt/format.h>

#include <numeric>

#include "scree/geometry/error.hpp"

namespace scree::runtime {
namespace {

bool contains(const std::vector<Index>& numbers, Index number) {
  return std::find(numbers.begin(), numbers.end(), number) != numbers.end();
}

// `takes(number)` may turn a device down.
template <class Takes>
std::vector<Index> take_from(const Offer& offer, std::string_view kind, std::vector<std::string>& notices,
                             const Takes& takes) {
  if (offer.devices.empty() || offer.count == 0) return {};
  const Index reachable = std::min(offer.most, std::ssize(offer.devices));
  std::vector<Index> all(reachable);
  std::iota(all.begin(), all.end(), 0);
  std::vector<Index> taken;
  for (const Index number : offer.chosen.value_or(all)) {
    if (number >= reachable) {
      throw InputError(fmt::format("STARPU_WORKERS_{}ID names device {}, but they go from 0 to {}.",
                                   kind == "CUDA" ? "CUDA" : "OPENCL", number, reachable - 1));
    }
    if (std::ssize(taken) != offer.count && !contains(taken, number) && takes(number))
      taken.push_back(number);
  }
  if (reachable < std::ssize(offer.devices) && !offer.chosen && offer.count.value_or(INT64_MAX) > reachable) {
    notices.push_back(
        fmt::format("This build of StarPU allows {} {} devices, not {}; scripts/build-starpu makes one for "
                    "all that are here.",
                    reachable, kind, offer.devices.size()));
  }
  return taken;
}

}  // namespace

GpuChoice choose_gpus(const Offer& cuda, const Offer& opencl, bool measures_all) {
  GpuChoice choice;
  choice.cuda = take_from(cuda, "CUDA", choice.notices, [](Index /*number*/) { return true; });
  const auto overlong = std::find_if(opencl.devices.begin(), opencl.devices.end(), has_overlong_name);
  choice.opencl = take_from(opencl, "OpenCL", choice.notices, [&](Index number) {
    const device::Listed& device = opencl.devices[number];
    const auto leave_out = [&](const std::string& reason) {
      choice.notices.push_back(fmt::format("The OpenCL device '{}' can't be used: {}.", device.name, reason));
      return false;
    };
    // CUDA has every NVIDIA card, whatever its number there.
    if (device.is_nvidia && !choice.cuda.empty()) return false;
    if (has_overlong_name(device)) return leave_out("StarPU aborts on a name of over 63 characters");
    if (measures_all && overlong != opencl.devices.end())
      return leave_out(fmt::format("StarPU aborts on the long name of '{}' beside it", overlong->name));
    if (contains(choice.cuda, number))
      return leave_out(
          fmt::format("StarPU mistakes it for CUDA device {}; --devices cpu,opencl uses both", number));
    return true;
  });
  return choice;
}

}  // namespace scree::runtime
