#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/sandpile/scan.cpp"
#include "codelets/sandpile/scan.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <limits>

HWY_BEFORE_NAMESPACE();
namespace scree::sandpile::HWY_NAMESPACE {
namespace {

template <class Cell>
Cell tallest_in(const Cell* cells, Index count) {
  Cell tallest = 0;
  for (Index i = 0; i < count; ++i) tallest = std::max(tallest, cells[i]);
  return tallest;
}

// A tile's rows are far apart in a wide grid, so each would miss the cache. This prefetches a later row, in
// the `direction` of the scan.
template <class Cell>
bool row_is_stable(View<Cell> cells, Index row, Index direction) {
  constexpr Index kRowsAhead = 8;
  constexpr Index kCellsInLine = 64 / sizeof(Cell);
  const Cell* ahead = cells.row(std::clamp<Index>(row + kRowsAhead * direction, 0, cells.height() - 1));
  for (Index i = 0; i < std::min(cells.width(), 8 * kCellsInLine); i += kCellsInLine)
    __builtin_prefetch(ahead + i);
  const Cell* heights = cells.row(row);
  Cell seen = 0;
  for (Index i = 0; i < cells.width(); ++i) seen |= heights[i];
  return seen < 4;
}

// Narrows `group`, which is at most `kGroupColumns` wide, to the span of its unstable columns.
constexpr Index kGroupColumns = 64;
template <class Cell>
Rect unstable_columns(View<Cell> cells, Rect group) {
  std::array<Cell, kGroupColumns> seen{};
  const Index width = group.width();
  const auto scan = [&](Index columns) {
    for (Index row = group.top; row < group.bottom; ++row) {
      const Cell* heights = cells.row(row) + group.left;
#pragma GCC unroll 1
      for (Index i = 0; i < columns; ++i) seen[i] |= heights[i];
    }
  };
  // With a constant width, `seen` stays in registers.
  width == kGroupColumns ? scan(kGroupColumns) : scan(width);
  if (tallest_in(seen.data(), kGroupColumns) < 4) return {};
  while (seen[group.width() - 1] < 4) --group.right;
  group.left += std::ranges::find_if(seen, [](Cell height) { return height >= 4; }) - seen.begin();
  return group;
}

// Scans inwards from each edge and stops at the first unstable cell, so a busy rectangle costs little.
template <class Cell>
Rect unstable_bounds(View<Cell> cells) {
  Rect rows = cells.bounds();
  while (!rows.empty() && row_is_stable(cells, rows.top, 1)) ++rows.top;
  if (rows.empty()) return {};
  while (row_is_stable(cells, rows.bottom - 1, -1)) --rows.bottom;

  Rect first;
  for (Index left = 0; first.empty(); left += kGroupColumns) {
    first = unstable_columns(cells, Rect{left, rows.top, left + kGroupColumns, rows.bottom}.clipped(rows));
  }
  Rect last;
  for (Index right = rows.right; last.empty(); right -= kGroupColumns) {
    last = unstable_columns(cells, Rect{right - kGroupColumns, rows.top, right, rows.bottom}.clipped(rows));
  }
  return first.joined(last);
}

template <class Cell>
Census count(View<Cell> cells) {
  // Rows are summed in runs short enough for 32-bit sums of narrow cells, which vectorise better.
  constexpr Index kRun = 1 << 15;
  using Sum = std::conditional_t<sizeof(Cell) <= 2, std::uint32_t, std::uint64_t>;
  Census census;
  for (Index row = 0; row < cells.height(); ++row) {
    for (Index first = 0; first < cells.width(); first += kRun) {
      const Cell* heights = cells.row(row) + first;
      const Index length = std::min(kRun, cells.width() - first);
      const std::uint64_t tallest = tallest_in(heights, length);
      if (tallest == 0) continue;
      if (tallest > UINT64_MAX / kRun) {
        for (Index i = 0; i < length; ++i) census += {heights[i], heights[i] >= 4 ? 1 : 0, tallest};
        continue;
      }
      Sum grains = 0;
      std::uint16_t unstable = 0;
      for (Index i = 0; i < length; ++i) {
        grains += heights[i];
        unstable += heights[i] >= 4 ? 1 : 0;
      }
      census += {grains, unstable, tallest};
    }
  }
  return census;
}

template <class From, class To>
void convert(View<From> from, View<To> to) {
  const Index width = from.width();
  for (Index row = 0; row < from.height(); ++row) {
    const From* HWY_RESTRICT in = from.row(row);
    To* HWY_RESTRICT out = to.row(row);
    for (Index i = 0; i < width; ++i) out[i] = static_cast<To>(in[i]);
  }
}

template <class From, class To>
void add(View<From> from, View<To> to, Rect where, Surplus& surplus) {
  const Index width = from.width();
  for (Index row = 0; row < from.height(); ++row) {
    const From* HWY_RESTRICT in = from.row(row);
    To* HWY_RESTRICT out = to.row(where.top + row) + where.left;
    const std::uint64_t most_added = tallest_in(in, width);
    if (most_added == 0) continue;
    constexpr std::uint64_t kFull = std::numeric_limits<To>::max();
    if (most_added <= kFull - tallest_in(out, width)) {
      for (Index i = 0; i < width; ++i) out[i] += static_cast<To>(in[i]);
      continue;
    }
    for (Index i = 0; i < width; ++i) {
      const std::uint64_t fitting = std::min<std::uint64_t>(in[i], kFull - out[i]);
      out[i] += static_cast<To>(fitting);
      if (fitting < in[i]) surplus.keep(where.top + row, where.left + i, in[i] - fitting);
    }
  }
}

}  // namespace

Rect find_unstable(RawView cells) {
  return visit_unsigned(cells, [](auto typed) { return unstable_bounds(typed); });
}

std::uint64_t find_tallest(RawView cells) {
  std::uint64_t tallest = 0;
  for (Index row = 0; row < cells.height(); ++row) {
    tallest = std::max(tallest, visit_unsigned(cells, [row](auto typed) -> std::uint64_t {
                         return tallest_in(typed.row(row), typed.width());
                       }));
  }
  return tallest;
}

Census take_census(RawView cells) {
  return visit_unsigned(cells, [](auto typed) { return count(typed); });
}

void convert_heights(RawView from, RawView to) {
  visit_unsigned(from, [&](auto in) { visit_unsigned(to, [&](auto out) { convert(in, out); }); });
}

void add_heights(RawView from, RawView to, Rect where, Surplus& surplus) {
  visit_unsigned(from, [&](auto in) { visit_unsigned(to, [&](auto out) { add(in, out, where, surplus); }); });
}

}  // namespace scree::sandpile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree::sandpile {

HWY_EXPORT(find_unstable);
HWY_EXPORT(find_tallest);
HWY_EXPORT(take_census);
HWY_EXPORT(convert_heights);
HWY_EXPORT(add_heights);

Rect find_unstable(RawView cells) noexcept { return HWY_DYNAMIC_DISPATCH(find_unstable)(cells); }
std::uint64_t find_tallest(RawView cells) noexcept { return HWY_DYNAMIC_DISPATCH(find_tallest)(cells); }
Census take_census(RawView cells) noexcept { return HWY_DYNAMIC_DISPATCH(take_census)(cells); }
void convert_heights(RawView from, RawView to) noexcept { HWY_DYNAMIC_DISPATCH(convert_heights)(from, to); }

void add_heights(RawView from, RawView to, Rect where, Surplus& surplus) noexcept {
  HWY_DYNAMIC_DISPATCH(add_heights)(from, to, where, surplus);
}

void store_heights(RawView from, RawView to, Rect where, Surplus& surplus) noexcept {
  if (from.cell_bytes() <= to.cell_bytes()) return convert_heights(from, to.window(where));
  clear_cells(to.window(where));
  add_heights(from, to, where, surplus);
}

}  // namespace scree::sandpile
#endif
