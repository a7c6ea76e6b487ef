// A grid that is read a row at a time, so that nobody need hold it whole.
#pragma once

#include <functional>

#include "scree/geometry/view.hpp"

namespace scree {

struct Rows {
  Extent extent;
  Index cell_bytes = 1;
  // One row, good until the next call. Rows may be skipped or asked for again, but never an earlier one.
  std::function<RawView(Index)> row;
};

inline Rows rows_of(RawView cells) {
  return {cells.extent(), cells.cell_bytes(), [cells](Index row) {
            return cells.window({0, row, cells.width(), row + 1});
          }};
}

}  // namespace scree
