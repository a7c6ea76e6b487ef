#include "scree/runtime/device_setup.hpp"

#include <fmt/ranges.h>
#include <starpu_config.h>

#include "scree/device/cuda.hpp"
#include "scree/device/opencl.hpp"
#include "scree/geometry/error.hpp"
#include "scree/runtime/gpu_choice.hpp"
#include "scree/runtime/starpu_variables.hpp"

namespace scree::runtime {
namespace {

constexpr bool kMeasuresAllDevices = STARPU_MAJOR_VERSION > 1 || STARPU_MINOR_VERSION >= 4;

bool asks_for_opencl_on_cpu() {
  return is_switched_on("STARPU_OPENCL_ON_CPUS") || is_switched_on("STARPU_OPENCL_ONLY_ON_CPUS");
}

Devices wanted_devices(const SessionOptions& options, bool no_cpu_workers) {
  Devices wanted =
      choose_devices(options.devices, options.accelerators_only || (no_cpu_workers && !options.devices));
  if (!options.devices && asks_for_opencl_on_cpu() && number_in_variable("STARPU_NOPENCL") != 0)
    wanted.opencl = !usable_opencl_devices().empty();
  if (options.workers && !wanted.cpu)
    throw InputError("CPU workers were asked for, but cpu is not among the devices.");
  wanted.cpu = wanted.cpu && !no_cpu_workers;
  if (!wanted.cpu && !wanted.opencl && !wanted.cuda)
    throw InputError("STARPU_NCPU is 0, but this run has only the CPU.");
  return wanted;
}

// The OpenCL devices that StarPU sees.
std::vector<device::Listed> visible(bool gpus, bool cpus) {
  std::vector<device::Listed> devices = usable_opencl_devices();
  std::erase_if(devices, [&](const device::Listed& device) { return device.is_gpu ? !gpus : !cpus; });
  return devices;
}

// StarPU can be kept from the GPUs or from the CPUs, but from both only by not loading their drivers.
void hide_overlong_names(ScopedEnvironment& environment) {
  const auto any_in = [](const auto& devices) {
    return std::any_of(devices.begin(), devices.end(), has_overlong_name);
  };
  environment.unset("STARPU_OPENCL_ON_CPUS");
  environment.unset("STARPU_OPENCL_ONLY_ON_CPUS");
  if (!any_in(visible(true, false))) return;
  if (any_in(visible(false, true)))
    throw InputError("StarPU aborts on the long names of the OpenCL devices here; give --devices cpu.");
  environment.set("STARPU_OPENCL_ONLY_ON_CPUS", "1");
}

// Looking for displays and GPUs is most of the start-up time, and CPU workers need neither.
void limit_discovery(ScopedEnvironment& environment, Devices devices, bool opencl_on_cpu) {
  for (const char* name : {"STARPU_NHIP", "STARPU_NMAX_FPGA", "STARPU_NMPI_MS"}) environment.set(name, "0");
  if (!devices.opencl) {
    environment.set("OCL_ICD_VENDORS", "/nonexistent");
    environment.set("STARPU_NOPENCL", "0");
  }
  if (!devices.cuda) environment.set("STARPU_NCUDA", "0");
  const bool has_accelerators = devices.opencl || devices.cuda;
  // With a list of components, hwloc would ignore a topology that the user gives it.
  if (!read_variable("HWLOC_XMLFILE") && !read_variable("HWLOC_SYNTHETIC"))
    environment.suggest("HWLOC_COMPONENTS", has_accelerators ? "-gl" : "-linux:io,-linux:pci");
  if (!has_accelerators) environment.set("CUDA_VISIBLE_DEVICES", "-1");
  if (!devices.cuda && (!devices.opencl || opencl_on_cpu))
    environment.suggest("HWLOC_PLUGINS_PATH", "/nonexistent");
}

void set_up_opencl(ScopedEnvironment& environment, const Offer& offer, const std::vector<Index>& taken,
                   bool on_cpu) {
  // Only if need be, since StarPU then no longer binds a device's worker to a core near that device.
  if (taken.size() < offer.devices.size()) {
    environment.set("STARPU_NOPENCL", std::to_string(taken.size()));
    environment.set("STARPU_WORKERS_OPENCLID", fmt::to_string(fmt::join(taken, " ")));
  }
  if (!on_cpu) return;
  environment.set("STARPU_OPENCL_ON_CPUS", "1");
  // The device's worker then sleeps during a task. Polling would take a core from a device that is a CPU.
  environment.suggest("STARPU_OPENCL_PIPELINE", "0");
}

}  // namespace

DeviceSetup set_up_devices(const SessionOptions& options, std::optional<Index> asked_workers,
                           ScopedEnvironment& environment) {
  environment.save("HWLOC_PLUGINS_PATH");  // PoCL sets it when it is loaded
  const Devices wanted = wanted_devices(options, asked_workers == 0);
  const bool on_cpu = wanted.opencl && (asks_for_opencl_on_cpu() || !has_opencl_gpu());
  Offer cuda{{},
             STARPU_MAXCUDADEVS,
             number_in_variable("STARPU_NCUDA"),
             numbers_in_variable("STARPU_WORKERS_CUDAID")};
  Offer opencl{{},
               STARPU_MAXOPENCLDEVS,
               number_in_variable("STARPU_NOPENCL"),
               numbers_in_variable("STARPU_WORKERS_OPENCLID")};
  if (wanted.cuda) cuda.devices = device::cuda_devices();
  if (wanted.opencl) opencl.devices = visible(!is_switched_on("STARPU_OPENCL_ONLY_ON_CPUS"), on_cpu);
  const GpuChoice choice = choose_gpus(cuda, opencl, kMeasuresAllDevices);

  const Devices devices{wanted.cpu, !choice.opencl.empty(), !choice.cuda.empty()};
  if (options.devices ? names_of(devices) != names_of(wanted) : names_of(devices).empty()) {
    if (!choice.notices.empty()) throw InputError(choice.notices.back());
    throw InputError(
        fmt::format("StarPU can't take all of the devices {}: check STARPU_NOPENCL and STARPU_NCUDA, and "
                    "name a GPU by one kind only.",
                    names_of(wanted)));
  }
  if (devices.opencl) set_up_opencl(environment, opencl, choice.opencl, on_cpu);
  if (wanted.opencl && !devices.opencl && kMeasuresAllDevices) hide_overlong_names(environment);
  if (!choice.cuda.empty()) environment.set("STARPU_NCUDA", std::to_string(choice.cuda.size()));
  limit_discovery(environment, devices, on_cpu);
  return {devices, std::ssize(choice.opencl) + std::ssize(choice.cuda), devices.opencl && on_cpu,
          choice.notices};
}

}  // namespace scree::runtime
