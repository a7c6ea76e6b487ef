#include "scree/runtime/devices.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>
#include <thread>

#include "scree/device/cuda.hpp"
#include "scree/device/opencl.hpp"
#include "scree/geometry/error.hpp"
#include "scree/runtime/gpu_choice.hpp"
#include "scree/runtime/limits.hpp"
#include "scree/runtime/machine.hpp"
#include "scree/runtime/simulator.hpp"

namespace scree::runtime {
namespace {

// Loading the drivers to ask them takes longer than many a whole run.
bool may_have_gpu() {
  const auto nodes = {"/dev/nvidiactl", "/dev/kfd", "/dev/dri/renderD128", "/dev/dxg", "/dev/mali0"};
  return std::any_of(nodes.begin(), nodes.end(),
                     [](const char* node) { return access(node, R_OK | W_OK) == 0; });
}

Devices gpus() { return {.opencl = has_opencl_gpu(), .cuda = !device::cuda_devices().empty()}; }

Devices simulated_devices(std::optional<Devices> asked, bool accelerators_only) {
  const Devices present{.cpu = simulated_node().cores > 0, .cuda = simulated_node().gpus > 0};
  const Devices wanted = asked.value_or(accelerators_only ? Devices{.cuda = true} : present);
  if (wanted.opencl || (wanted.cpu && !present.cpu) || (wanted.cuda && !present.cuda))
    throw InputError(fmt::format("The simulated machine's devices are {}.", names_of(present)));
  return wanted;
}

void check_present(Devices asked) {
  const Devices built = built_in_devices();
  if (asked.cuda && !built.cuda)
    throw InputError(
        "This build has no CUDA; scripts/build-starpu makes a StarPU that has, if nvcc is installed.");
  if (asked.opencl && !built.opencl)
    throw InputError(
        "This build has no OpenCL; install ocl-icd-opencl-dev and a StarPU that has it, then configure "
        "again.");
  if (asked.cuda && device::cuda_devices().empty())
    throw InputError("There is no CUDA device here, or its driver is not loaded.");
  if (asked.opencl && usable_opencl_devices().empty()) {
    throw InputError(
        "There is no OpenCL device here; install a GPU's driver, or pocl-opencl-icd to run on the CPU.");
  }
}

}  // namespace

Devices devices_named(const std::string& list) {
  Devices devices;
  std::istringstream names(list + ',');
  for (std::string name; std::getline(names, name, ',');) {
    if (name != "cpu" && name != "opencl" && name != "cuda") {
      throw InputError(
          fmt::format("There is no kind of device '{}'; choose from cpu, opencl and cuda.", name));
    }
    (name == "cpu" ? devices.cpu : name == "opencl" ? devices.opencl : devices.cuda) = true;
  }
  return devices;
}

std::string names_of(Devices devices) {
  std::vector<const char*> names;
  if (devices.cpu) names.push_back("cpu");
  if (devices.opencl) names.push_back("opencl");
  if (devices.cuda) names.push_back("cuda");
  return fmt::format("{}", fmt::join(names, ","));
}

Devices built_in_devices() {
  Devices built{.cpu = true};
#ifdef SCREE_OPENCL
  built.opencl = true;
#endif
#ifdef SCREE_CUDA
  built.cuda = true;
#endif
  return built;
}

std::string describe_devices() {
  std::string text = fmt::format("cpu     {} cores\n", probe_machine().cores);
  for (const auto& listed : usable_opencl_devices()) {
    const char* note = listed.is_gpu ? "" : " (not a GPU: used only when asked for)";
    text += fmt::format("opencl  {}{}\n", listed.name,
                        has_overlong_name(listed) ? " (its name is too long for StarPU)" : note);
  }
  for (const auto& listed : device::cuda_devices()) text += fmt::format("cuda    {}\n", listed.name);
  return text;
}

std::vector<device::Listed> usable_opencl_devices() {
  // PoCL starts a thread for each CPU, runs a linker, and maps a compiler.
  constexpr Index kDriverBytes = Index{512} << 20;
  static const std::vector<device::Listed> listed = [] {
    if (built_in_devices().opencl) require_threads(std::thread::hardware_concurrency() + 1, kDriverBytes);
    return device::opencl_devices();
  }();
  return listed;
}

bool has_opencl_gpu() {
  const auto listed = usable_opencl_devices();
  return std::any_of(listed.begin(), listed.end(), [](const device::Listed& each) { return each.is_gpu; });
}

Devices choose_devices(std::optional<Devices> asked, bool accelerators_only) {
  if (asked && accelerators_only)
    throw InputError("Name the devices, or ask for the accelerators alone, but not both.");
  if (is_simulated()) return simulated_devices(asked, accelerators_only);
  if (asked) {
    if (!asked->cpu && !asked->opencl && !asked->cuda) throw InputError("A session needs a device.");
    check_present(*asked);
    return *asked;
  }
  Devices chosen = accelerators_only || may_have_gpu() ? gpus() : Devices{};
  chosen.cpu = !accelerators_only;
  if (!chosen.cpu && !chosen.opencl && !chosen.cuda) {
    chosen.opencl = true;
    check_present(chosen);
  }
  return chosen;
}

}  // namespace scree::runtime
