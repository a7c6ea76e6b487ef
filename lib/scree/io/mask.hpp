// Shapes from files: the cells where a picture is bright, or an array is not zero. docs/files.md has the
// rules.
#pragma once

#include "scree/io/array_reader.hpp"

namespace scree::io {

struct MaskOptions {
  ReadOptions read{};
  bool inverted = false;  // take the complement of the file's shape
};

// The size of the grid that a file describes. For a list, the grid reaches from (0, 0) to its farthest cell.
Extent grid_extent_in(const std::filesystem::path& path, const ReadOptions& options = {});

// False for a list that states no size, and so may lie in a larger grid.
bool mask_states_size(const std::filesystem::path& path, const ReadOptions& options = {});

// Calls `take(row, column)` for each cell of the shape, in any order. All three functions throw InputError.
void read_mask(const std::filesystem::path& path, const std::function<void(Index, Index)>& take,
               const ReadOptions& options = {});

}  // namespace scree::io
