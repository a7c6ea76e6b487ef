// Untopples the cells that a guess has left with fewer than no grains. Such a cell has toppled more often
// than its sand allows, so this never takes a count below zero.
#pragma once

#include <array>
#include <limits>
#include <utility>
#include <vector>

#include "scree/engine/distributed_grid.hpp"
#include "scree/sandpile/head_start/folded_start.hpp"

namespace scree::sandpile {

// A cell and its images are untoppled together.
template <class Height>
class HoleFiller {
 public:
  // No hole may start deeper, or a neighbour's share of it might not fit.
  static constexpr std::int64_t kDeepest = std::numeric_limits<Height>::max() / (sizeof(Height) < 8 ? 4 : 1);

  // Only cells in `region` are untoppled, but those next to it lose sand.
  HoleFiller(const FoldedStart& start, View<Height> heights, Rect region, std::span<std::uint64_t> top_row)
      : fold_(start.fold),
        sinks_(start.domain.sinks(heights.bounds())),
        heights_(heights),
        region_(region),
        plain_(region.clipped(heights.bounds().grown({-1, -1, -2, -2})).grown(-1)),
        top_row_(top_row) {}

  // Returns false, and leaves the heights wrong, if a hole has grown too deep for their type.
  bool fill_from(Rect seeds) {
    seeds = seeds.clipped(region_);
    for (Index row = seeds.top; row < seeds.bottom; ++row) {
      // First in, first out: a deep hole is then not worked off a little at a time.
      std::size_t found = find_holes(fold_.row_of(seeds, row));
      for (; found > 0; std::swap(holes_, next_holes_)) {
        if (next_holes_.size() <= 4 * found) next_holes_.resize(4 * found + 1);
        Cell* next = next_holes_.data();
        for (const Cell hole : std::span(holes_.data(), found)) {
          if (heights_(hole.row, hole.column) < -kDeepest) return false;
          next = untopple(hole, next);
        }
        found = next - next_holes_.data();
      }
    }
    return true;
  }

 private:
  struct Cell {
    std::int32_t row, column;
  };

  std::size_t find_holes(Rect cells) {
    if (std::ssize(holes_) <= cells.width()) holes_.resize(cells.width() + 1);
    const Height* heights = heights_.row(cells.top);
    Cell* next = holes_.data();
    for (Index column = cells.left; column < cells.right; ++column) {
      *next = {static_cast<std::int32_t>(cells.top), static_cast<std::int32_t>(column)};
      next += heights[column] < 0 ? 1 : 0;
    }
    return next - holes_.data();
  }

  // These add the new holes at `next`, and return their end.
  Cell* untopple(Cell hole, Cell* next) {
    const auto [row, column] = hole;
    Height* height = &heights_(row, column);
    if (sinks_.at(row, column)) {
      *height = 0;
      return next;
    }
    const auto times = static_cast<Height>((3 - *height) >> 2);
    *height += 4 * times;
    if (!plain_.contains(row, column) || (fold_.diagonal && column <= row + 1))
      return take_near_edge(hole, times, next);
    const Index pitch = heights_.pitch();
    next = take({row - 1, column}, height[-pitch], times, next);
    next = take({row + 1, column}, height[pitch], times, next);
    next = take({row, column - 1}, height[-1], times, next);
    return take({row, column + 1}, height[1], times, next);
  }

  Cell* take_near_edge(Cell hole, Height times, Cell* next) {
    const auto [row, column] = hole;
    if (row == 0) top_row_[column] -= times;
    for (Cell cell : {Cell{row - 1, column}, {row + 1, column}, {row, column - 1}, {row, column + 1}}) {
      // The number of the cell's neighbours that are the hole or its images.
      Index images = 1;
      if (heights_.bounds().contains(cell.row, cell.column)) {
        if (fold_.diagonal && cell.column < cell.row) continue;
        if (fold_.diagonal && cell.column == cell.row) images *= 2;
        if (cell.row > row ? cell.row == fold_.axis_row()
                           : cell.column > column && cell.column == fold_.axis_column())
          images *= 2;
      } else if (fold_.kept_row(cell.row) == row && fold_.kept_column(cell.column) == column) {
        cell = hole;
      } else {
        continue;
      }
      Height& height = heights_(cell.row, cell.column);
      Cell* const end = take(cell, height, static_cast<Height>(images * times), next);
      if (region_.contains(cell.row, cell.column)) next = end;
    }
    return next;
  }

  // A hole that is too deep stops getting deeper, and is found when its turn comes.
  static Cell* take(Cell cell, Height& height, Height grains, Cell* next) {
    const Height before = height;
    height = static_cast<Height>(std::max<std::int64_t>(before, -kDeepest - 1) - grains);
    *next = cell;
    return next + ((height & ~before) < 0 ? 1 : 0);
  }

  const Fold fold_;
  const Sinks sinks_;
  const View<Height> heights_;
  const Rect region_;
  const Rect plain_;  // cells whose neighbours are all in the region, and none on an axis
  const std::span<std::uint64_t> top_row_;
  std::vector<Cell> holes_;
  std::vector<Cell> next_holes_;
};

inline std::array<Rect, 4> outermost_cells(Rect cells) {
  const auto [left, top, right, bottom] = cells;
  return {Rect{left, top, right, top + 1},
          {left, bottom - 1, right, bottom},
          {left, top, left + 1, bottom},
          {right - 1, top, right, bottom}};
}

// For when no block has holes of its own. The ghost cells start as zeros, and gather the sand that other
// blocks are to lose. Returns false as `fill_from` does, on every rank.
template <class Height>
bool fill_holes_between_blocks(const FoldedStart& start, const engine::DistributedGridOf<Height>& heights,
                               std::span<std::uint64_t> top_row) {
  struct Debt {
    Index row, column;
    std::int64_t grains;
  };
  constexpr std::int64_t kDeepest = HoleFiller<Height>::kDeepest;
  const View<Height> cells = heights.view();
  for (bool fits = true; heights.ranks().all(fits);) {
    std::vector<Debt> debts;
    heights.for_each_block([&](Rect block) {
      for (Rect ghosts : outermost_cells(block.grown(1))) {
        ghosts = ghosts.clipped(cells.bounds());
        for (Index row = ghosts.top; row < ghosts.bottom; ++row) {
          for (Index column = ghosts.left; column < ghosts.right; ++column) {
            if (cells(row, column) != 0) debts.push_back({row, column, std::exchange(cells(row, column), 0)});
          }
        }
      }
    });
    debts = heights.ranks().concatenate(debts);
    if (debts.empty()) return true;
    for (const auto& [row, column, grains] : debts) {
      auto* height = heights.template find<Height>(row, column);
      if (height == nullptr) continue;
      fits = fits && grains >= -kDeepest && *height >= -kDeepest;
      if (fits) *height += static_cast<Height>(grains);
    }
    heights.for_each_block([&](Rect block) {
      HoleFiller filler(start, cells, block, top_row);
      for (const Rect border : outermost_cells(block)) fits = fits && filler.fill_from(border);
    });
  }
  return false;
}

}  // namespace scree::sandpile
