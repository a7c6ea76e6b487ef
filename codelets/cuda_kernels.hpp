#pragma once

namespace scree {

// As cudaLaunchKernel takes them; null in a build without CUDA.
struct CudaKernels {
  const void* sandpile = nullptr;
  const void* wave = nullptr;
  const void* percolation = nullptr;
};

CudaKernels cuda_kernels();

}  // namespace scree
