// What a rule is given on the CPU: `at`.
#pragma once

#include <bit>

#include "scree/stencil/form.hpp"

namespace scree::stencil::detail {

// A rule, and the kind of fields that it runs on. `ReadOnly` is void if it is given none to read.
template <class UsersRule, int kItsDimensions, class ItsReadOnly = void>
struct Stencil {
  using Rule = UsersRule;
  using Cell = typename Rule::Cell;
  using ReadOnly = ItsReadOnly;
  static constexpr int kDimensions = kItsDimensions;
  static constexpr int kRadius = Rule::kRadius;
  static constexpr bool kHasReadOnly = !std::is_void_v<ReadOnly>;
  static constexpr Index kSide = 2 * kRadius + 1;

  // Programs may keep a reference to what `at` gives them in a flat field. A cell that is put together from
  // planes then needs a place on the stack, of which the optimiser leaves nothing.
  static constexpr bool kKeepsCells =
      kDimensions == 2 && StructOfNumbers<Cell> && kSide * kSide * Index{sizeof(Cell)} <= 32 << 10;
  static constexpr bool kSplitsCell = kKeepsCells || (kDimensions == 3 && StructOfNumbers<Cell>);
};

// A member function of a template is compiled only if it is called. So each that matters names a `use_note`,
// which is then part of the program, and sets its flag before any of the program's code runs.
template <class Rule>
inline Uses uses_of;

// GCC heeds the priority only of a variable template, which clang and nvcc refuse.
#if defined(__clang__) || defined(__CUDACC__)
template <class Rule, bool Uses::*kUse>
[[gnu::constructor(101)]] void use_note() {
  uses_of<Rule>.*kUse = true;
}
#else
struct UseNote {
  explicit UseNote(bool& flag) { flag = true; }
};
template <class Rule, bool Uses::*kUse>
[[gnu::init_priority(101)]] inline UseNote use_note(uses_of<Rule>.*kUse);
#endif

template <class Rule, bool Uses::*kUse>
SCREE_HOST_DEVICE void note_use() {
#ifndef __CUDA_ARCH__
  static_cast<void>(&use_note<Rule, kUse>);
#endif
}

template <class Cell>
union CellSlot {
  SCREE_HOST_DEVICE CellSlot() {}  // NOLINT(modernize-use-equals-default): Cell may have a constructor
  Cell cell;
};

template <bool kSplit, class Cell>
SCREE_INLINE decltype(auto) load_cell(const std::byte* line, Index pitch, Index column) {
  if constexpr (kSplit) {
    return Planes<Cell>::load(line, pitch, column);
  } else {
    return reinterpret_cast<const Cell*>(line)[column];
  }
}

template <bool kSplit, class Cell>
SCREE_INLINE void store_cell(const Cell& cell, std::byte* line, Index pitch, Index column) {
  if constexpr (kSplit) {
    Planes<Cell>::store(cell, line, pitch, column);
  } else {
    new (reinterpret_cast<Cell*>(line) + column) Cell(cell);
  }
}

// Where and when a cell is. A place fits in an int, from which vectors convert faster.
struct Moment {
  int column, row, layer;
  Index step;
  std::uint64_t key;
  const double* draws;
};

// nvcc compiles a rule for the GPU with this class too, although it is never called there.
template <class S, bool kIsReadOnly>
struct Neighbourhood {
  using Cell = std::conditional_t<kIsReadOnly, typename S::ReadOnly, typename S::Cell>;
  static constexpr bool kSplit = kIsReadOnly ? StructOfNumbers<Cell> : S::kSplitsCell;
  static constexpr bool kKeeps = !kIsReadOnly && S::kKeepsCells;
  using Given = std::conditional_t<kSplit && !kKeeps, Cell, const Cell&>;

  SCREE_HOST_DEVICE SCREE_INLINE Given operator()(Index down, Index right) const {
    return read(0, down, right);
  }
  SCREE_HOST_DEVICE SCREE_INLINE Given operator()(Index deeper, Index down, Index right) const {
    static_assert(S::kDimensions == 3, "at(deeper, down, right) needs a Field3D.");
    return read(deeper, down, right);
  }

  SCREE_HOST_DEVICE SCREE_INLINE Index column() const { return noting<&Uses::place>().column; }
  SCREE_HOST_DEVICE SCREE_INLINE Index row() const { return noting<&Uses::place>().row; }
  SCREE_HOST_DEVICE SCREE_INLINE Index layer() const { return noting<&Uses::place>().layer; }
  SCREE_HOST_DEVICE SCREE_INLINE Index step() const { return noting<&Uses::step>().step; }
  SCREE_HOST_DEVICE SCREE_INLINE double random() const {
    noting<&Uses::place>();
    noting<&Uses::chance>();
    return noting<&Uses::first_draw>().draws[index];
  }
  SCREE_HOST_DEVICE SCREE_INLINE double random(int number) const {
    noting<&Uses::place>();
    const Moment& now = noting<&Uses::chance>();
    return __builtin_bit_cast(double, scree_draw(now.column, now.row, now.layer, number, now.key)) - 1;
  }

  Lines lines;
  Index index;  // in the lines
  Moment moment;
  CellSlot<Cell>* slots;

 private:
  template <bool Uses::*kUse>
  SCREE_HOST_DEVICE SCREE_INLINE const Moment& noting() const {
    note_use<typename S::Rule, kUse>();
    return moment;
  }

  // With constant offsets the check costs nothing.
  SCREE_HOST_DEVICE SCREE_INLINE Given read(Index deeper, Index down, Index right) const {
#ifdef __CUDA_ARCH__
    return slots[deeper + down + right].cell;
#else
    constexpr Index kRadius = S::kRadius;
    if (deeper < -kRadius || deeper > kRadius || down < -kRadius || down > kRadius || right < -kRadius ||
        right > kRadius)
      refuse_reading_past_radius();
    const std::byte* line = lines.table[deeper * lines.layer_stride + down];
    if constexpr (kKeeps) {
      return *new (&slots[(kRadius + down) * S::kSide + kRadius + right].cell)
          Cell(Planes<Cell>::load(line, lines.pitch, index + right));
    } else {
      return load_cell<kSplit, Cell>(line, lines.pitch, index + right);
    }
#endif
  }
};

}  // namespace scree::stencil::detail
