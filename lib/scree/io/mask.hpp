// Shapes from files: the cells where a PNG is bright, or an array is not zero.
#pragma once

#include "scree/io/array_reader.hpp"

namespace scree::io {

// The size of the grid that a file describes. A list's reaches from 0, 0 to its last cell.
Extent grid_extent_in(const std::filesystem::path& path, const ReadOptions& options = {});

// Calls `take(row, column)` for each cell of the shape, in any order. Both throw InputError.
void read_mask(const std::filesystem::path& path, const std::function<void(Index, Index)>& take);

}  // namespace scree::io
