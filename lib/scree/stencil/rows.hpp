// A rule's loops over rows, compiled in the user's program once for each instruction set.
#pragma once

#include <array>
#include <type_traits>

#include "scree/stencil/neighbourhood.hpp"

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

// The loop must stay a loop until it is vectorised.
#if defined(__clang__)
#define SCREE_VECTOR_LOOP _Pragma("clang loop unroll(disable)")
#elif defined(__CUDA_ARCH__)
#define SCREE_VECTOR_LOOP
#else
#define SCREE_VECTOR_LOOP _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif

namespace scree::stencil::detail {

#ifdef __CUDACC__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1675  // nvcc hands GCC's pragmas on, but warns that it doesn't know them
#endif

template <class Rule>
concept HasResidual = requires(const Rule& rule, const typename Rule::Cell& cell) {
  { rule.residual(cell, cell) } -> std::convertible_to<double>;
};

template <class Rule>
concept CanReduce = HasResidual<Rule> || std::is_arithmetic_v<typename Rule::Cell>;

template <CanReduce Rule>
SCREE_HOST_DEVICE double residual_of(const Rule& rule, const typename Rule::Cell& old,
                                     const typename Rule::Cell& next) {
  if constexpr (HasResidual<Rule>) {
    return rule.residual(old, next);
  } else {
    return __builtin_fabs(static_cast<double>(next) - static_cast<double>(old));
  }
}

// A copy of the pointers that `kCount` rows need, which the compiler can keep in registers.
template <class S, Index kCount>
class NearLines {
 public:
  SCREE_INLINE NearLines(Lines lines, Index row) : lines_(lines) {
    lines_.table += row;
    if constexpr (kIsSmall) {
      for (Index deeper = -kDeeper; deeper <= kDeeper; ++deeper) {
        for (Index down = 0; down < kHeight; ++down)
          copy_[(kDeeper + deeper) * kHeight + down] =
              lines_.table[deeper * lines.layer_stride + down - S::kRadius];
      }
    }
  }

  SCREE_INLINE Lines of(Index row) const {
    if constexpr (kIsSmall) return {&copy_[kDeeper * kHeight + S::kRadius + row], kHeight, lines_.pitch};
    return {lines_.table + row, lines_.layer_stride, lines_.pitch};
  }

 private:
  static constexpr Index kDeeper = S::kDimensions == 3 ? S::kRadius : 0;
  static constexpr Index kHeight = 2 * S::kRadius + kCount;
  static constexpr bool kIsSmall = kDeeper <= 1;

  Lines lines_;
  std::array<std::byte*, kIsSmall ? (2 * kDeeper + 1) * kHeight : 1> copy_;
};

struct NoLines {
  NoLines(Lines /*lines*/, Index /*row*/) {}
};

// One row, or a pair.
template <class S, Index kCount>
class RowLoop {
 public:
  using Cell = typename S::Cell;

  SCREE_INLINE RowLoop(const typename S::Rule& rule, const RowWork& work, Index row)
      : rule_(rule),
        old_(work.old, row),
        read_only_(work.read_only, row),
        pitch_(work.old.pitch),
        first_{static_cast<int>(work.place[kColumns]),
               static_cast<int>(work.place[kRows] + row),
               static_cast<int>(work.place[kLayers]),
               work.step,
               work.key,
               work.draws[row % kRowsAtOnce]},
        draws_below_(work.draws[1]) {}

  SCREE_INLINE void run(std::byte* next, std::byte* below, Index left, Index right) const {
    // A vector of whole structs may read past its last cell, so the compiler must end the row in its own way.
    if (!(std::is_scalar_v<Cell> || S::kSplitsCell) || right - left < kLanes)
      return step_cells(next, below, left, right - left);
    // The first and last vectors overlap those between them, so that those are aligned and none is partial.
    for (Index first = (left + kLanes) & -kLanes; first < right - kLanes; first += kLanes)
      step_cells(next, below, first, kLanes);
    for (const Index first : {left, right - kLanes}) step_cells(next, below, first, kLanes);
  }

 private:
  static constexpr Index kLanes = [] {
    Index bytes = alignof(Cell);
    for (const Member& member : members_of<Cell>()) bytes = std::min<Index>(bytes, member.bytes);
    return 64 / bytes;
  }();

  SCREE_INLINE Cell next_cell(int row, Index index, int column) const {
    const Moment moment{column,      first_.row + row, first_.layer,
                        first_.step, first_.key,       row == 0 ? first_.draws : draws_below_};
    CellSlot<Cell> slots[S::kKeepsCells ? S::kSide * S::kSide : 1];
    using Near = Neighbourhood<S, false>;
    if constexpr (S::kHasReadOnly) {
      return rule_(Near{old_.of(row), index, moment, slots},
                   Neighbourhood<S, true>{read_only_.of(row), index, moment, nullptr});
    } else {
      return rule_(Near{old_.of(row), index, moment, slots});
    }
  }

  SCREE_INLINE void step_cells(std::byte* __restrict next, std::byte* __restrict below, Index first,
                               Index count) const {
    int column = first_.column + static_cast<int>(first);
    SCREE_VECTOR_LOOP
    for (Index i = 0; i < count; ++i, ++column) {
      const Cell upper = next_cell(0, first + i, column);
      if constexpr (kCount == 2)
        store_cell<S::kSplitsCell>(next_cell(1, first + i, column), below, pitch_, first + i);
      store_cell<S::kSplitsCell>(upper, next, pitch_, first + i);
    }
  }

  const typename S::Rule& rule_;
  const NearLines<S, kCount> old_;
  const std::conditional_t<S::kHasReadOnly, NearLines<S, kCount>, NoLines> read_only_;
  const Index pitch_;
  const Moment first_;
  const double* const draws_below_;
};

template <class S>
SCREE_INLINE void step_rows(const typename S::Rule& rule, const RowWork& given) {
  const RowWork work = given;
  Index row = 0;
  // Larger rules have work enough for the processor in one row, and no registers to spare.
  if constexpr (std::is_scalar_v<typename S::Cell> && S::kRadius <= (S::kDimensions == 2 ? 2 : 1)) {
    for (; row + kRowsAtOnce <= work.count; row += kRowsAtOnce)
      RowLoop<S, kRowsAtOnce>(rule, work, row).run(work.next[row], work.next[row + 1], work.left, work.right);
  }
  for (; row < work.count; ++row)
    RowLoop<S, 1>(rule, work, row).run(work.next[row], nullptr, work.left, work.right);
}

template <class Cell, bool kToPlanes>
SCREE_INLINE void convert_row(std::byte* __restrict cells, std::byte* __restrict line, Index pitch,
                              Index column, Index count) {
  SCREE_VECTOR_LOOP
  for (Index i = 0; i < count; ++i) {
    if constexpr (kToPlanes) {
      Planes<Cell>::store(load_cell<false, Cell>(cells, 0, i), line, pitch, column + i);
    } else {
      store_cell<false>(Planes<Cell>::load(line, pitch, column + i), cells, 0, i);
    }
  }
}

template <class S>
SCREE_ROW_LOOP void row_residuals(const void* rule, const RowWork& work, double* __restrict residuals) {
  using Cell = typename S::Cell;
  for (Index column = work.left; column < work.right; ++column) {
    *residuals++ = residual_of(*static_cast<const typename S::Rule*>(rule),
                               load_cell<S::kSplitsCell, Cell>(work.old.table[0], work.old.pitch, column),
                               load_cell<S::kSplitsCell, Cell>(work.next[0], work.old.pitch, column));
  }
}

#define SCREE_ROW_LOOPS(Name, ...)                                                                  \
  struct Name {                                                                                     \
    template <class S>                                                                              \
    SCREE_ROW_LOOP __VA_ARGS__ static void step(const void* __restrict rule, const RowWork& work) { \
      step_rows<S>(*static_cast<const typename S::Rule*>(rule), work);                              \
    }                                                                                               \
    template <class Cell, bool kToPlanes>                                                           \
    SCREE_ROW_LOOP __VA_ARGS__ static void convert(std::byte* cells, std::byte* line, Index pitch,  \
                                                   Index column, Index count) {                     \
      convert_row<Cell, kToPlanes>(cells, line, pitch, column, count);                              \
    }                                                                                               \
  };

SCREE_ROW_LOOPS(AnyProcessor, )
#ifdef __x86_64__
SCREE_ROW_LOOPS(WithAvx2, __attribute__((target("avx2"))))
SCREE_ROW_LOOPS(WithAvx512, __attribute__((target(SCREE_AVX512))))
#endif

#ifdef __CUDACC__
#pragma nv_diagnostic pop
#endif

#undef SCREE_ROW_LOOPS
#undef SCREE_AVX512
#undef SCREE_ROW_LOOP
#undef SCREE_VECTOR_LOOP

// Calls `action` with the loops of each instruction set that this processor runs, the fastest last.
template <class Action>
void for_each_instruction_set(const Action& action) {
  action(AnyProcessor());
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) action(WithAvx2());
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl"))
    action(WithAvx512());
#endif
}

}  // namespace scree::stencil::detail
