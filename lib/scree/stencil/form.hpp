// A user's rule with its types forgotten, which is all that the compiled library sees of it.
#pragma once

#include <span>
#include <vector>

#include "scree/device/queue.hpp"
#include "scree/geometry/boundary.hpp"

namespace scree::stencil::detail {

// Two rows share their loads, and fill the wait for each other's sums.
inline constexpr Index kRowsAtOnce = 2;

// Computes columns [left, right) of `count` rows, in order. Row i goes to `rows[i]`, and its neighbourhoods
// lie in the 2 * radius + 1 rows from `rows[i + kRowsAtOnce]`. Column 0 is on a cache line's boundary.
using StepRows = void (*)(const void* rule, std::byte* const* rows, Index count, Index left, Index right);

struct Form {
  const char* type_name = nullptr;  // as typeid gives it
  Index radius = 0;
  Index cell_bytes = 0;
  std::span<const std::byte> rule;
  BoundaryKinds boundaries;
  std::vector<std::byte> outside;     // four cells: the fixed values to the left, top, right and bottom
  std::vector<std::byte> value_bits;  // of a cell: all but its padding
  StepRows step_rows = nullptr;
  const device::Program* program = nullptr;  // lacks the text or the kernel that the rule gave no form for

  bool has_padding() const {
    return std::count(value_bits.begin(), value_bits.end(), std::byte{0xff}) != cell_bytes;
  }
  // The value that lies before or after an axis, if that side is fixed.
  const std::byte* outside_columns(bool after) const { return &outside[(after ? 2 : 0) * cell_bytes]; }
  const std::byte* outside_rows(bool after) const { return &outside[(after ? 3 : 1) * cell_bytes]; }
};

// Throws InputError.
[[noreturn]] void refuse_reading_past_radius();

}  // namespace scree::stencil::detail
