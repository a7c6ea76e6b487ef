// What lies beyond each side of a grid.
#pragma once

#include <algorithm>
#include <optional>

#include "scree/geometry/tiling.hpp"
#include "scree/geometry/view.hpp"

namespace scree {

enum class BoundaryKind {
  fixed,
  periodic,           // the opposite side, which must be periodic too
  mirror,             // c b a | a b c
  mirror_about_edge,  // c b | a b c
};

template <class Value>
struct Sides {
  Value left = {};
  Value top = {};
  Value right = {};
  Value bottom = {};

  static constexpr Sides all(const Value& value) { return {value, value, value, value}; }
};

using BoundaryKinds = Sides<BoundaryKind>;

constexpr bool is_mirror(BoundaryKind kind) { return kind >= BoundaryKind::mirror; }

constexpr Periodic periodic_axes(const BoundaryKinds& sides) {
  return {sides.left == BoundaryKind::periodic, sides.top == BoundaryKind::periodic};
}

// The other sides are fixed.
constexpr BoundaryKinds boundaries_of(Periodic periodic) {
  const auto kind = [](bool wraps) { return wraps ? BoundaryKind::periodic : BoundaryKind::fixed; };
  return {kind(periodic.columns), kind(periodic.rows), kind(periodic.columns), kind(periodic.rows)};
}

// Follows an index through the mirrors at the ends of [0, length). It stays outside if it meets another kind.
constexpr Index through_mirrors(Index index, Index length, BoundaryKind low, BoundaryKind high) {
  while ((index < 0 && low == BoundaryKind::mirror) || (index >= length && high == BoundaryKind::mirror))
    index = index < 0 ? -1 - index : 2 * length - 1 - index;
  return index;
}

// `target` is `source`, flipped left to right if `across`, else top to bottom.
struct Reflection {
  Rect source;
  Rect target;
  bool across = false;
};

// Calls `action` for each part of `window` that lies beyond a mirror of the grid, in an order that also fills
// the corners. The window must hold the sources too. Rectangles count from the window's corner.
template <class Action>
void for_each_reflection(const BoundaryKinds& sides, Extent grid, Rect window, const Action& action) {
  const auto [left, top, right, bottom] = window;
  const auto reflect = [&](BoundaryKind kind, Index edge, Index from, Index to, bool across) {
    if (!is_mirror(kind) || from >= to) return;
    const Index sum = 2 * edge + (kind == BoundaryKind::mirror ? 0 : edge == 0 ? 1 : -1);
    const auto part = [&](Index first, Index end) {
      return (across ? Rect{first, window.top, end, window.bottom}
                     : Rect{window.left, first, window.right, end})
          .relative_to(window);
    };
    action(Reflection{part(sum - to, sum - from), part(from, to), across});
  };
  reflect(sides.left, 0, left, 0, true);
  reflect(sides.right, grid.width, grid.width, right, true);
  reflect(sides.top, 0, top, 0, false);
  reflect(sides.bottom, grid.height, grid.height, bottom, false);
}

// Cells are of 1, 2, 4 or 8 bytes, if `across`.
inline void copy_flipped(RawView from, RawView to, bool across) {
  for (Index row = 0; row < from.height() && !across; ++row)
    std::memcpy(to.row(from.height() - 1 - row), from.row(row), from.row_bytes());
  if (!across) return;
  visit_unsigned(from, [&]<class Cell>(View<Cell> source) {
    for (Index row = 0; row < source.height(); ++row) {
      const Cell* end = source.row(row) + source.width();
      Cell* out = to.as<Cell>().row(row);
      // Compilers reverse bytes one at a time, unless they may use SSSE3.
      for (std::uint64_t word = 0; sizeof(Cell) == 1 && end - source.row(row) >= 8; out += 8) {
        std::memcpy(&word, end -= 8, 8);
        word = __builtin_bswap64(word);
        std::memcpy(out, &word, 8);
      }
      std::reverse_copy<const Cell*>(source.row(row), end, out);
    }
  });
}

}  // namespace scree
