// Moves cells between the ranks' bands, outside the task graph. Every rank must make the same calls.
#pragma once

#include <functional>
#include <optional>

#include "scree/geometry/rows.hpp"
#include "scree/runtime/ranks.hpp"

namespace scree::engine {

// Each rank gets the cells of `from` that `wanted(rank)` names, from their holders. `to` is of that size, and
// may be that very window.
void fetch(const runtime::Ranks& ranks, RawView from, RawView to,
           const std::function<Rect(Index rank)>& wanted);

// A rank's rows, even if it has none, and that many more on each side.
Rect rows_near(const Bands& bands, Index rank, Index rows);

// Brings the grid up to date within `rows` rows of each rank's own, or everywhere.
void fetch_margin(const runtime::Ranks& ranks, RawView grid, Index rows);
void fetch_all(const runtime::Ranks& ranks, RawView grid);

// Other ranks' rows are no part of what this rank reads as constant, so they may be fetched into it.
template <class Cell>
RawView for_fetching(View<const Cell> grid) {
  return View(const_cast<Cell*>(grid.row(0)), grid.extent(), grid.pitch());
}

// Calls `read` on the first rank, which gets the rows a few at a time. What it throws comes out on every
// rank. The grid lies in bands of rows, unless `bands` says otherwise.
void stream_to_first(const runtime::Ranks& ranks, RawView grid, const std::function<void(const Rows&)>& read,
                     std::optional<Bands> bands = {});

}  // namespace scree::engine
