// Ways to set a sheet going. Each leaves held edges and clamps alone, and takes out a free plate's drift. All
// but `set_heights` give the same heights at both times.
#pragma once

#include <filesystem>

#include "scree/io/array_reader.hpp"
#include "scree/wave/sheet.hpp"

namespace scree::wave {

// The standard problem: 1 where 0 < 5 row < height and 0 < 2 column < width.
// With a session, its workers share that.
void raise_block(Sheet& sheet);
void raise_block(runtime::Session& session, Sheet& sheet);

// Adds a raised cosine, 1 high and `width` points across. Throws InputError if it is off the sheet.
void strike(Sheet& sheet, Place centre, double width);

// Heights from an array of the sheet's shape, or a list of column, row and height. Throws InputError.
void read_heights(Sheet& sheet, const std::filesystem::path& path, const io::ReadOptions& options = {});

// The heights now and a step before, from arrays of the sheet's shape that each rank has whole. Throws
// InputError.
void set_heights(runtime::Session& session, Sheet& sheet, View<const double> now, View<const double> before);

// The size of the sheet that a file describes.
Extent intervals_in(const std::filesystem::path& path, const io::ReadOptions& options = {});

}  // namespace scree::wave
