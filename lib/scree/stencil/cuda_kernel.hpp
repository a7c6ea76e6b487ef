// A rule's CUDA kernel, in a program that nvcc compiles.
#pragma once

#include <new>

#include "scree/device/queue.hpp"
#include "scree/stencil/parameters.hpp"

namespace scree::stencil::detail {

#ifdef __CUDACC__

inline constexpr bool kHasCudaKernels = true;

template <class Cell, int kRadius>
struct DeviceNeighbourhood {
  __host__ __device__ const Cell& operator()(Index down, Index right) const {
    if (down < -kRadius || down > kRadius || right < -kRadius || right > kRadius) {
      report->read_past_radius = 1;
      return *centre;
    }
    Index y = row + down;
    Index x = column + right;
    if (y < 0 || y >= height || x < 0 || x >= width) {
      x = through_mirrors(x, width, mirrors);
      y = through_mirrors(y, height, mirrors >> 1);
      const int side = x < 0 ? 0 : x >= width ? 2 : y < 0 ? 1 : y >= height ? 3 : -1;
      if (side >= 0) return outside[side];
    }
    return centre[(y - row) * width + x - column];
  }

  __host__ __device__ static Index through_mirrors(Index index, Index length, Index sides) {
    while ((index < 0 && (sides & 1) != 0) || (index >= length && (sides & 4) != 0))
      index = index < 0 ? -1 - index : 2 * length - 1 - index;
    return index;
  }

  const Cell* centre;
  const Cell* outside;
  StepReport* report;
  Index row, column, width, height, mirrors;
};

template <class Rule>
__global__ void stencil_step(unsigned char* workspace, StepParameters p) {
  using Cell = typename Rule::Cell;
  auto* report = reinterpret_cast<StepReport*>(workspace + p.report);
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    const float x = report->near_one;
    report->fuses = x * x - 1 != __fadd_rn(__fmul_rn(x, __fadd_rn(x, 0)), -1);
  }

  const auto blocks_across =
      static_cast<unsigned>((p.computed.right - p.computed.left - 1) / device::kBlockThreads + 1);
  const Index row = p.computed.top + blockIdx.x / blocks_across;
  const Index column = p.computed.left + blockIdx.x % blocks_across * device::kBlockThreads + threadIdx.x;
  if (column >= p.computed.right) return;

  const Index place = row * p.padded.width + column;
  const Cell* old = reinterpret_cast<const Cell*>(workspace + p.from) + place;
  const Cell next =
      (*reinterpret_cast<const Rule*>(workspace + p.rule))(DeviceNeighbourhood<Cell, Rule::kRadius>{
          old, reinterpret_cast<const Cell*>(workspace + p.outside), report, row, column, p.padded.width,
          p.padded.height, p.mirrors});
  new (reinterpret_cast<Cell*>(workspace + p.to) + place) Cell(next);

  // Once one thread has seen a change, the later ones need not look.
  if (report->last_change == p.step || row < p.owned.top || row >= p.owned.bottom || column < p.owned.left ||
      column >= p.owned.right)
    return;
  const auto* before = reinterpret_cast<const unsigned char*>(old);
  const auto* after = reinterpret_cast<const unsigned char*>(&next);
  unsigned changed = 0;
  for (unsigned i = 0; i < sizeof(Cell); ++i) changed |= (before[i] ^ after[i]) & workspace[p.value_bits + i];
  if (changed != 0) report->last_change = static_cast<std::int32_t>(p.step);
}

template <class Rule>
const void* cuda_kernel() {
  return reinterpret_cast<const void*>(stencil_step<Rule>);
}

#else

inline constexpr bool kHasCudaKernels = false;

template <class Rule>
const void* cuda_kernel() {
  return nullptr;
}

#endif

}  // namespace scree::stencil::detail
