// A sandpile's live cells: unsigned heights, in cells of 1, 2, 4 or 8 bytes. A view that is given to a
// function with `Ranks` or a session must be of a grid that was made with those ranks.
#pragma once

#include <cstdint>

#include "codelets/sandpile/scan.hpp"
#include "scree/engine/distributed_grid.hpp"

namespace scree::sandpile {

using Heights = engine::DistributedGrid;

// With no more than this in all, no cell and no sum of cells can overflow 64 bits.
inline constexpr std::uint64_t kMostGrains = std::uint64_t{1} << 62;
inline constexpr Index kLongestSide = Index{1} << 30;

// Throws InputError unless both sides are from 1 to `kLongestSide`.
void check_extent(Extent cells);
// Throws InputError above `kMostGrains`.
void check_grains(std::uint64_t grains);

// An empty grid, in cells with room for `tallest` and for what toppling can pile on it.
// Throws InputError if it would not fit in memory.
Heights make_heights(Extent cells, std::uint64_t tallest, const runtime::Ranks& ranks = {});

std::uint64_t height_at(RawView heights, Index row, Index column);
// The height must fit the cell.
void set_height(RawView heights, Index row, Index column, std::uint64_t height);

// A copy in cells of another size. Every height must fit.
Heights converted(RawView heights, Index cell_bytes, const runtime::Ranks& ranks = {});
// A copy of a window.
Heights cropped(RawView cells, Rect window, const runtime::Ranks& ranks);
// The same on all workers. Rows with no sand are not written, and so take no memory.
Heights cropped_sand(runtime::Session& session, RawView heights, Rect window);

// `take_census` on all workers and ranks, of the grid or of a window.
Census take_census(runtime::Session& session, RawView heights);
Census take_census(runtime::Session& session, RawView heights, Rect window);
std::uint64_t find_tallest(const runtime::Ranks& ranks, RawView heights);

}  // namespace scree::sandpile
