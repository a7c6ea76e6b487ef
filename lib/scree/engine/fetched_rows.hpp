// Whole rows of a distributed grid, for a pass that reads far from its own or round a periodic end.
#pragma once

#include "scree/engine/distributed_grid.hpp"

namespace scree::engine {

// Rows that this rank holds whole are read where they lie, so they must not change while this is in use.
class FetchedRows {
 public:
  // The rows from `first` up to `end`. Those past an end of the grid are the ones at the other end.
  struct Range {
    Index first = 0;
    Index end = 0;
  };

  // For computing `target`: the rows that `needed(block)` names for each of its blocks. It is collective.
  FetchedRows(const DistributedView& source, const DistributedView& target,
              const std::function<Range(Rect block)>& needed);
  // Those within `reach` of the block's own.
  FetchedRows(const DistributedView& source, const DistributedView& target, Index reach = 0);

  // By its place in the grid.
  RawView row(Index index) const {
    const RawView cells = index >= own_.first && index < own_.end ? source_ : copy_with(index);
    return cells.window({0, index, cells.width(), index + 1});
  }
  template <class Cell>
  const Cell* row_of(Index index) const {
    return row(index).as<Cell>().row(0);
  }

 private:
  RawView copy_with(Index index) const;

  RawView source_;
  Range own_;
  std::vector<std::pair<Rect, RawGrid>> copies_;
};

}  // namespace scree::engine
