#pragma once

namespace scree {

// The kernels' addresses, to pass to cudaLaunchKernel. They are null in a build without CUDA.
struct CudaKernels {
  const void* sandpile = nullptr;
  const void* sandpile_image = nullptr;
  const void* wave = nullptr;
  const void* percolation = nullptr;
  const void* wave_stages = nullptr;
  const void* lattice = nullptr;
  const void* percolation_torus = nullptr;
};

CudaKernels cuda_kernels();

}  // namespace scree
