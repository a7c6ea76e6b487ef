// A rule's CUDA kernels, in a program that nvcc compiles.
#pragma once

#include <new>

#include "scree/stencil/parameters.hpp"
#include "scree/stencil/rows.hpp"

namespace scree::stencil::detail {

#ifdef __CUDACC__

inline constexpr bool kHasCudaKernels = true;

#define SCREE_FUNCTION static __host__ __device__ __forceinline__
#define SCREE_DEVICE static __device__ __forceinline__
#define SCREE_GLOBAL
#define SCREE_SHARED
#define SCREE_RING
#define SCREE_BARRIER __syncthreads
#define SCREE_ATOMIC_MAX atomicMax
#define SCREE_ATOMIC_ADD atomicAdd
#define SCREE_HAS_DOUBLES 1
#define SCREE_AS_FLOAT __uint_as_float
#define SCREE_FLOAT_BITS __float_as_uint
#define SCREE_AS_DOUBLE(bits) __longlong_as_double(static_cast<long long>(bits))
#define SCREE_DOUBLE_BITS(value) static_cast<scree_u64>(__double_as_longlong(value))
#define SCREE_PUT(place, cell) new (place) Cell(cell)

template <class S>
struct OnCuda {
  using Rule = typename S::Rule;
  using Cell = typename S::Cell;
  using ReadOnly = std::conditional_t<S::kHasReadOnly, typename S::ReadOnly, char>;
  static constexpr Window kWindow = window_for(S::kDimensions, S::kRadius, sizeof(Cell));
  static constexpr int kScreeThreads = device::kBlockThreads;
  static constexpr int kScreeRadius = S::kRadius;
  static constexpr int kScreeCellBytes = sizeof(Cell);
  static constexpr int kScreeReadOnlyBytes = sizeof(ReadOnly);
  static constexpr int kScreeWidth = kWindow.width;
  static constexpr int kScreeHeight = kWindow.height;
  static constexpr int kScreeSlices = kWindow.slices;
  static constexpr int kScreeSteps = kWindow.steps;
  static constexpr Index kRingCells = kWindow.cells();
  static constexpr bool kIsShared = kWindow.is_shared;

#include "scree/stencil/device_near.h"

  template <bool kIsReadOnly>
  struct Near {
    using Given = const std::conditional_t<kIsReadOnly, ReadOnly, Cell>&;

    __host__ __device__ Given operator()(Index down, Index right) const {
      return S::kDimensions == 2 ? (*this)(down, 0, right) : (*this)(0, down, right);
    }
    __host__ __device__ Given operator()(Index deeper, Index down, Index right) const {
      return reinterpret_cast<Given>(
          *(kIsReadOnly ? scree_read_only(at, deeper, down, right) : scree_cell(at, deeper, down, right)));
    }
    __host__ __device__ Index column() const { return scree_column(at); }
    __host__ __device__ Index row() const { return scree_row(at); }
    __host__ __device__ Index layer() const { return scree_layer(at); }
    __host__ __device__ Index step() const { return scree_step(at); }
    __host__ __device__ double random(int number = 0) const {
      return __builtin_bit_cast(double, scree_random_bits(at, number)) - 1;
    }

    Neighbourhood at;
  };

  SCREE_DEVICE Cell scree_next(Neighbourhood at) {
    const Rule& rule = *reinterpret_cast<const Rule*>(at.workspace + at.launch->rule);
    if constexpr (S::kHasReadOnly) {
      return rule(Near<false>{at}, Near<true>{at});
    } else {
      return rule(Near<false>{at});
    }
  }

  SCREE_DEVICE double scree_residual(const unsigned char* rule, const Cell& old, const Cell& next) {
    return residual_of(*reinterpret_cast<const Rule*>(rule), old, next);
  }

#include "scree/stencil/device_reduce.h"
#include "scree/stencil/device_steps.h"
};

#undef SCREE_FUNCTION
#undef SCREE_DEVICE
#undef SCREE_GLOBAL
#undef SCREE_SHARED
#undef SCREE_RING
#undef SCREE_BARRIER
#undef SCREE_ATOMIC_MAX
#undef SCREE_ATOMIC_ADD
#undef SCREE_HAS_DOUBLES
#undef SCREE_AS_FLOAT
#undef SCREE_FLOAT_BITS
#undef SCREE_AS_DOUBLE
#undef SCREE_DOUBLE_BITS
#undef SCREE_PUT

template <class S>
__global__ __launch_bounds__(device::kBlockThreads) void stencil_steps(unsigned char* workspace,
                                                                       ScreeLaunch p) {
  using Kernel = OnCuda<S>;
  using Cell = typename S::Cell;
  auto* report = reinterpret_cast<ScreeReport*>(workspace + p.report);
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    const float x = report->near_one;
    report->fuses = x * x - 1 != __fadd_rn(__fmul_rn(x, __fadd_rn(x, 0)), -1);
  }
  __shared__ BytesOf<Cell> shared[Kernel::kIsShared ? Kernel::kRingCells : 1];
  Cell* rings = Kernel::kIsShared
                    ? reinterpret_cast<Cell*>(shared)
                    : reinterpret_cast<Cell*>(workspace + p.rings) + blockIdx.x * Kernel::kRingCells;
  Kernel::scree_take_steps(workspace, &p, rings, blockIdx.x, threadIdx.x);
}

template <class S>
__global__ __launch_bounds__(device::kBlockThreads) void stencil_reduce(unsigned char* workspace,
                                                                        ScreeLaunch p) {
  __shared__ typename OnCuda<S>::ScreeTally tally;
  OnCuda<S>::scree_reduce(workspace, &p, &tally, blockIdx.x, threadIdx.x);
}

template <class S>
const void* cuda_kernel() {
  return reinterpret_cast<const void*>(stencil_steps<S>);
}

template <class S>
const void* cuda_reduction() {
  return reinterpret_cast<const void*>(stencil_reduce<S>);
}

#else

inline constexpr bool kHasCudaKernels = false;

template <class S>
const void* cuda_kernel() {
  return nullptr;
}

template <class S>
const void* cuda_reduction() {
  return nullptr;
}

#endif

}  // namespace scree::stencil::detail
