#include "codelets/cuda_kernels.hpp"
#include "codelets/kernels.h"

scree::CudaKernels scree::cuda_kernels() {
  return {reinterpret_cast<const void*>(kernels::sandpile_sweeps),
          reinterpret_cast<const void*>(kernels::sandpile_image),
          reinterpret_cast<const void*>(kernels::wave_steps),
          reinterpret_cast<const void*>(kernels::percolation_rows),
          reinterpret_cast<const void*>(kernels::wave_stages),
          reinterpret_cast<const void*>(kernels::lattice_sweeps),
          reinterpret_cast<const void*>(kernels::percolation_torus)};
}
