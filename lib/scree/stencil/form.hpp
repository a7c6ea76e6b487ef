// A user's rule with its types forgotten, which is all that the compiled library sees of it.
#pragma once

#include <span>
#include <vector>

#include "scree/device/queue.hpp"
#include "scree/geometry/boundary.hpp"
#include "scree/stencil/box.hpp"
#include "scree/stencil/members.hpp"
#include "scree/stencil/random.hpp"
#include "scree/stencil/window.hpp"

namespace scree::stencil::detail {

// Two rows share their loads, and fill the wait for each other's sums.
inline constexpr Index kRowsAtOnce = 2;

// A line is a row of cells in the form in which the rule's loop reads them: as planes, if the cell is split.
// Its column 0 is on a cache line's boundary, except in the tile itself.
struct Lines {
  // The line of the first row. That of a cell `deeper` and `down` is `deeper * layer_stride + down` further.
  std::byte* const* table = nullptr;
  Index layer_stride = 0;
  Index pitch = 0;  // cells from one plane to the next
};

// Columns [left, right) of `count` rows that follow each other in one layer.
struct RowWork {
  std::byte* const* next = nullptr;  // a line for each row, with the pitch of `old`
  Lines old = {};
  Lines read_only = {};
  Index count = 1;
  Index left = 0;
  Index right = 0;
  Triple place = {};  // in the field, of the first row's column 0
  Index step = 0;
  std::uint64_t key = 0;
  std::array<const double*, kRowsAtOnce> draws =
      {};  // `at.random()`, by column, if the rule calls it; there are then no more rows
};

using StepRows = void (*)(const void* rule, const RowWork& work);
// Writes the residual of each cell of the first row, from `left` on.
using RowResiduals = void (*)(const void* rule, const RowWork& work, double* residuals);
// Between `count` cells and a line, from that column on.
using ConvertRow = void (*)(std::byte* cells, std::byte* line, Index pitch, Index column, Index count);

struct CellForm {
  Index bytes = 0;
  std::span<const Member> members = {};    // none unless it is a number or a struct of them
  std::vector<std::byte> value_bits = {};  // all but its padding
  // Null unless its lines are planes.
  ConvertRow split = nullptr;
  ConvertRow join = nullptr;

  bool has_padding() const {
    return std::count(value_bits.begin(), value_bits.end(), std::byte{0xff}) != bytes;
  }
  void clear_padding(std::span<std::byte> cells) const {
    for (auto byte = cells.begin(); byte != cells.end();) {
      for (const std::byte bits : value_bits) *byte++ &= bits;
    }
  }
};

// What a rule asks of its neighbourhood beside the cells.
struct Uses {
  bool place = false;
  bool step = false;
  bool chance = false;
  bool first_draw = false;  // `at.random()`, which the library draws for a whole row

  // Then a neighbourhood that one step left alone may be changed by the next.
  bool varies_in_time() const { return step || chance; }
};

// Before and after each axis.
constexpr std::size_t side_of(Axis axis, bool after) { return 2 * axis + (after ? 1 : 0); }
inline constexpr std::size_t kSideCount = 6;

struct Form {
  const char* type_name = nullptr;  // as typeid gives it
  int dimensions = 2;
  Index radius = 0;
  CellForm cell = {};
  CellForm read_only = {};  // of 0 bytes if there is none
  std::span<const std::byte> rule = {};
  Uses uses = {};
  bool checks_purity = false;
  std::array<BoundaryKind, kSideCount> sides = {};
  std::vector<std::byte> outside = {};  // a cell for each side, which counts if that is fixed
  StepRows step_rows = nullptr;
  RowResiduals residuals = nullptr;          // null if the rule has none
  const device::Program* program = nullptr;  // lacks the text or the kernel that the rule gave no form for
  const device::Program* reducing_program = nullptr;  // the same, with the reduction as its companion

  Triple radii() const { return {radius, radius, dimensions == 3 ? radius : 0}; }
  bool has_read_only() const { return read_only.bytes > 0; }
  bool wraps(Axis axis) const { return sides[side_of(axis, false)] == BoundaryKind::periodic; }
  const std::byte* outside_of(Axis axis, bool after) const {
    return &outside[side_of(axis, after) * cell.bytes];
  }
  // As `through_mirrors`, along an axis of that length.
  Index reflect(Axis axis, Index index, Index length) const {
    return through_mirrors(index, length, sides[side_of(axis, false)], sides[side_of(axis, true)]);
  }
};

// A read-only field is mirrored at every side that is not periodic.
constexpr Index reflect_read_only(Index index, Index length) {
  return through_mirrors(index, length, BoundaryKind::mirror, BoundaryKind::mirror);
}

// Throws InputError.
[[noreturn]] void refuse_reading_past_radius();

}  // namespace scree::stencil::detail
