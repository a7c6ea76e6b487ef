// A rule's loop over rows, compiled in the user's program once for each instruction set.
#pragma once

#include <array>
#include <new>
#include <type_traits>

#include "scree/stencil/form.hpp"

// Marks a rule's operator(), and the functions that it calls.
#ifdef __CUDACC__
#define SCREE_HOST_DEVICE __host__ __device__
#else
#define SCREE_HOST_DEVICE
#endif

// Fusing a * b + c where the processor can would make the bits depend on it. clang decides that where the
// rule is written, so this holds for the rest of the file that includes it; GCC decides where the rule is
// inlined.
#if defined(__clang__)
#pragma clang fp contract(off)
#define SCREE_ROW_LOOP __attribute__((flatten))
#define SCREE_AVX512 "avx512f,avx512bw,avx512dq,avx512vl"
#else
#define SCREE_ROW_LOOP __attribute__((flatten, optimize("O3", "fp-contract=off")))
#define SCREE_AVX512 "avx512f,avx512bw,avx512dq,avx512vl,prefer-vector-width=512"
#endif

namespace scree::stencil::detail {

template <class Cell, int kRadius>
struct Neighbourhood {
  // With constant offsets the check costs nothing.
  SCREE_HOST_DEVICE const Cell& operator()(Index down, Index right) const {
#ifndef __CUDA_ARCH__
    if (down < -kRadius || down > kRadius || right < -kRadius || right > kRadius)
      refuse_reading_past_radius();
#endif
    return rows[kRadius + down][column + right];
  }

  const Cell* const* rows;
  Index column;
};

#ifdef __CUDACC__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1675  // nvcc hands GCC's pragmas on, but warns that it doesn't know them
#endif

// The loop must stay a loop until it is vectorised. `below` is written only for a pair of rows.
template <bool kPair, class Rule, class Cell>
[[gnu::always_inline]] inline void step_cells(const Rule& rule, const Cell* const* rows,
                                              Cell* __restrict next, Cell* __restrict below, Index first,
                                              Index count) {
  using Near = Neighbourhood<Cell, Rule::kRadius>;
#if defined(__clang__)
#pragma clang loop unroll(disable)
#elif !defined(__CUDA_ARCH__)
#pragma GCC ivdep
#pragma GCC unroll 1
#endif
  for (Index i = 0; i < count; ++i) {
    if constexpr (kPair) {
      const Cell upper = rule(Near{rows, first + i});
      below[first + i] = rule(Near{rows + 1, first + i});
      next[first + i] = upper;
    } else {
      new (next + first + i) Cell(rule(Near{rows, first + i}));
    }
  }
}

#ifdef __CUDACC__
#pragma nv_diagnostic pop
#endif

template <bool kPair, class Rule>
[[gnu::always_inline]] inline void step_row(const Rule& rule, std::byte* const* rows, Index left,
                                            Index right) {
  using Cell = typename Rule::Cell;
  constexpr Index kLanes = 64 / alignof(Cell);
  std::array<const Cell*, 2 * Rule::kRadius + (kPair ? 2 : 1)> near;
  for (std::size_t i = 0; i < near.size(); ++i)
    near[i] = reinterpret_cast<const Cell*>(rows[kRowsAtOnce + i]);
  Cell* next = reinterpret_cast<Cell*>(rows[0]);
  Cell* below = reinterpret_cast<Cell*>(rows[1]);
  // A vector of structs may read past its last cell, so the compiler needs to end the row in its own way.
  if (!std::is_scalar_v<Cell> || right - left < kLanes) {
    step_cells<kPair>(rule, near.data(), next, below, left, right - left);
  } else {
    // The first and last vectors overlap those between them, so that those are aligned and none is partial.
    for (Index first = (left + kLanes) & -kLanes; first < right - kLanes; first += kLanes)
      step_cells<kPair>(rule, near.data(), next, below, first, kLanes);
    for (const Index first : {left, right - kLanes})
      step_cells<kPair>(rule, near.data(), next, below, first, kLanes);
  }
}

template <class Rule>
[[gnu::always_inline]] inline void step_rows(const Rule& rule, std::byte* const* rows, Index count,
                                             Index left, Index right) {
  Index row = 0;
  // Larger rules have work enough for the processor in one row, and no registers to spare.
  if constexpr (std::is_scalar_v<typename Rule::Cell> && Rule::kRadius <= 2) {
    for (; row + kRowsAtOnce <= count; row += kRowsAtOnce) step_row<true>(rule, rows + row, left, right);
  }
  for (; row < count; ++row) step_row<false>(rule, rows + row, left, right);
}

#define SCREE_STEP_ROWS(name, ...)                                                                       \
  template <class Rule>                                                                                  \
  SCREE_ROW_LOOP __VA_ARGS__ void name(const void* __restrict rule, std::byte* const* rows, Index count, \
                                       Index left, Index right) {                                        \
    step_rows(*static_cast<const Rule*>(rule), rows, count, left, right);                                \
  }

SCREE_STEP_ROWS(step_rows_anywhere, )
#ifdef __x86_64__
SCREE_STEP_ROWS(step_rows_avx2, __attribute__((target("avx2"))))
SCREE_STEP_ROWS(step_rows_avx512, __attribute__((target(SCREE_AVX512))))
#endif

#undef SCREE_STEP_ROWS
#undef SCREE_AVX512
#undef SCREE_ROW_LOOP

// Those that this processor runs, the fastest last.
template <class Rule>
std::vector<StepRows> row_loops() {
  std::vector<StepRows> loops{step_rows_anywhere<Rule>};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) loops.push_back(step_rows_avx2<Rule>);
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl"))
    loops.push_back(step_rows_avx512<Rule>);
#endif
  return loops;
}

}  // namespace scree::stencil::detail
