// Private to the runtime: which of the accelerators that are here StarPU can take.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scree/device/queue.hpp"

namespace scree::runtime {

// The devices of one kind, in StarPU's order, and what it is told of them.
struct Offer {
  std::vector<device::Listed> devices = {};
  Index most = 0;                                 // that this build of StarPU takes
  std::optional<Index> count = {};                // STARPU_NCUDA or STARPU_NOPENCL
  std::optional<std::vector<Index>> chosen = {};  // STARPU_WORKERS_CUDAID or STARPU_WORKERS_OPENCLID
};

struct GpuChoice {
  std::vector<Index> cuda;
  std::vector<Index> opencl;
  std::vector<std::string> notices;  // a sentence for what is left out
};

// StarPU asks for the name in 64 bytes, and aborts if it doesn't fit.
inline bool has_overlong_name(const device::Listed& device) { return device.name.size() >= 64; }

// With `measures_all`, as in StarPU 1.4, it asks for the names of unused OpenCL devices too. Throws
// InputError if a chosen device is not there.
GpuChoice choose_gpus(const Offer& cuda, const Offer& opencl, bool measures_all);

}  // namespace scree::runtime
