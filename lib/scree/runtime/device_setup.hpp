// Private to the runtime: settles a session's devices, and tells StarPU and the drivers of them.
#pragma once

#include <string>
#include <vector>

#include "scree/runtime/environment.hpp"
#include "scree/runtime/session.hpp"

namespace scree::runtime {

struct DeviceSetup {
  Devices devices;
  Index accelerators = 0;
  bool opencl_on_cpu = false;
  std::vector<std::string> notices = {};
};

// `asked_workers` is 0 if STARPU_NCPU is. Throws InputError.
DeviceSetup set_up_devices(const SessionOptions& options, std::optional<Index> asked_workers,
                           ScopedEnvironment& environment);

}  // namespace scree::runtime
