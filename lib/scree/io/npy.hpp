// NumPy's .npy files.
#pragma once

#include <filesystem>

#include "scree/geometry/view.hpp"

namespace scree::io {

// Writes unsigned cells as a (rows, columns) array of unsigned integers `item_bytes` wide, which must hold
// them.
void write_npy(const std::filesystem::path& path, RawView cells, Index item_bytes);

}  // namespace scree::io
