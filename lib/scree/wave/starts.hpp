// Ways to set a sheet going. Each gives the same heights at both times, and leaves edges and clamps alone.
#pragma once

#include <filesystem>

#include "scree/wave/sheet.hpp"

namespace scree::wave {

// The standard problem: 1 where 0 < 5 row < height and 0 < 2 column < width.
void raise_block(Sheet& sheet);

// Adds a raised cosine, 1 high and `width` points across. Throws InputError if it is off the sheet.
void strike(Sheet& sheet, Place centre, double width);

// Heights from a .npy file of the sheet's shape. Throws InputError.
void read_heights(Sheet& sheet, const std::filesystem::path& path);

// The size of the sheet that a .npy or .png file describes.
Extent intervals_in(const std::filesystem::path& path);

}  // namespace scree::wave
