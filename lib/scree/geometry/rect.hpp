// Sizes and rectangles of cells.
#pragma once

#include <algorithm>
#include <cstdint>

namespace scree {

using Index = std::int64_t;

constexpr Index divide_up(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index multiple) { return divide_up(value, multiple) * multiple; }

struct Extent {
  Index width = 0;
  Index height = 0;

  constexpr Index cells() const { return width * height; }
  constexpr bool operator==(const Extent&) const = default;
};

// Cells beyond each side of a rectangle.
struct Margins {
  // NOLINTNEXTLINE(google-explicit-constructor): most margins are the same all round
  constexpr Margins(Index all = 0) : Margins(all, all, all, all) {}
  constexpr Margins(Index west, Index north, Index east, Index south)
      : left(west), top(north), right(east), bottom(south) {}

  // If a cell reads this far, its readers lie that far.
  constexpr Margins opposite() const { return {right, bottom, left, top}; }

  Index left;
  Index top;
  Index right;
  Index bottom;
};

// Columns [left, right) of rows [top, bottom).
struct Rect {
  Index left = 0;
  Index top = 0;
  Index right = 0;
  Index bottom = 0;

  static constexpr Rect of(Extent extent) { return {0, 0, extent.width, extent.height}; }

  constexpr Index width() const { return right - left; }
  constexpr Index height() const { return bottom - top; }
  constexpr Extent extent() const { return {width(), height()}; }
  constexpr bool empty() const { return right <= left || bottom <= top; }
  constexpr bool contains(Index row, Index column) const {
    return top <= row && row < bottom && left <= column && column < right;
  }

  // An empty rectangle stays empty.
  constexpr Rect grown(Margins by) const {
    return empty() ? Rect{} : Rect{left - by.left, top - by.top, right + by.right, bottom + by.bottom};
  }

  constexpr Rect clipped(const Rect& bounds) const {
    const Rect common{std::max(left, bounds.left), std::max(top, bounds.top), std::min(right, bounds.right),
                      std::min(bottom, bounds.bottom)};
    return common.empty() ? Rect{} : common;
  }

  // The smallest rectangle that holds both.
  constexpr Rect joined(const Rect& other) const {
    if (empty()) return other;
    if (other.empty()) return *this;
    return {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
            std::max(bottom, other.bottom)};
  }

  // The same cells, counted from the corner of `frame`; `placed_in` undoes it.
  constexpr Rect relative_to(const Rect& frame) const {
    return {left - frame.left, top - frame.top, right - frame.left, bottom - frame.top};
  }
  constexpr Rect placed_in(const Rect& frame) const {
    return {left + frame.left, top + frame.top, right + frame.left, bottom + frame.top};
  }

  constexpr bool operator==(const Rect&) const = default;
};

}  // namespace scree
