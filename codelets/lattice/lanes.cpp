#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/lattice/lanes.cpp"
#include "codelets/lattice/lanes.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace scree::sandpile::HWY_NAMESPACE {
namespace {

// The compiler vectorises these loops.
template <LatticeKind kKind, class Cell>
HWY_NOINLINE Index sweep_cells(const FlatShape shape, Cell* HWY_RESTRICT heights,
                               const std::uint8_t* HWY_RESTRICT marks, Cell* HWY_RESTRICT falling,
                               Index sweeps, bool lazy) {
  static constexpr const LatticeDescription& kLattice = description_of(kKind);
  constexpr Cell kDegree = kLattice.degree;
  const Index count = shape.count;
  Index last_toppling = 0;
  for (Index sweep = 1; sweep <= sweeps; ++sweep) {
    std::uint8_t toppled = 0;
    for (Index i = 0; i < count; ++i) {
      falling[i] = heights[i] / kDegree;
      toppled |= marks[i] & (heights[i] >= kDegree ? 0xff : 0);
    }
    if ((toppled & kWatched) != 0) last_toppling = sweep;
    if (lazy && toppled == 0) break;
    shape.join_columns(falling, count);
    shape.join_rows_and_layers(
        [=](Index from, Index to, Index cells) { std::copy_n(falling + from, cells, falling + to); });
    for (Index i = 0; i < count; ++i) {
      Cell height = heights[i] - kDegree * falling[i];
#pragma GCC unroll 8
      for (std::size_t side = 0; side < kDegree; ++side) {
        const Cell if_even = falling[i + shape.distance_to(kLattice.offsets[0][side])];
        const Cell if_odd = falling[i + shape.distance_to(kLattice.offsets[1][side])];
        height += (marks[i] & kOdd) != 0 ? if_odd : if_even;
      }
      heights[i] = (marks[i] & kLive) != 0 ? height : 0;
    }
  }
  return last_toppling;
}

template <class Cell>
HWY_INLINE bool any_at_least(const Cell* cells, Index count, int height) {
  Cell tallest = 0;
  for (Index i = 0; i < count; ++i) tallest = std::max(tallest, cells[i]);
  return tallest >= static_cast<Cell>(height);
}

// Each row is searched only outside the columns that are in already.
template <class Cell>
Rect bounds_of_at_least(View<Cell> cells, int height) {
  const auto is_high = [height](Cell cell) { return cell >= static_cast<Cell>(height); };
  Rect rows = cells.bounds();
  const auto is_low = [&](Index row) { return !any_at_least(cells.row(row), cells.width(), height); };
  while (!rows.empty() && is_low(rows.top)) ++rows.top;
  if (rows.empty()) return {};
  while (is_low(rows.bottom - 1)) --rows.bottom;
  Index left = cells.width();
  Index right = 0;
  for (Index row = rows.top; row < rows.bottom && right - left < cells.width(); ++row) {
    const Cell* line = cells.row(row);
    if (any_at_least(line, left, height)) left = std::find_if(line, line + left, is_high) - line;
    if (!any_at_least(line + right, cells.width() - right, height)) continue;
    for (right = cells.width(); !is_high(line[right - 1]);) --right;
  }
  return {left, rows.top, right, rows.bottom};
}

}  // namespace

Index sweep_flat_lanes(const FlatCells& cells, Index sweeps, bool lazy) {
  return visit_lattice(cells.shape.graph.lattice, [&](auto kind) {
    return visit_unsigned(RawView(cells.heights(), {}, 0, cells.cell_bytes), [&](auto heights) {
      auto* falling = heights.row(0) + cells.shape.count + cells.shape.reach();
      return sweep_cells<decltype(kind)::value>(cells.shape, heights.row(0), cells.marks(), falling, sweeps,
                                                lazy);
    });
  });
}

Rect find_at_least(RawView cells, int height) {
  return visit_unsigned(cells, [height](auto typed) { return bounds_of_at_least(typed, height); });
}

}  // namespace scree::sandpile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree::sandpile {

HWY_EXPORT(sweep_flat_lanes);
HWY_EXPORT(find_at_least);

Index sweep_flat_lanes(const FlatCells& cells, Index sweeps, bool lazy) noexcept {
  return HWY_DYNAMIC_DISPATCH(sweep_flat_lanes)(cells, sweeps, lazy);
}

Rect find_at_least(RawView cells, int height) noexcept {
  return HWY_DYNAMIC_DISPATCH(find_at_least)(cells, height);
}

}  // namespace scree::sandpile
#endif
