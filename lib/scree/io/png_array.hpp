// Pictures of any format, as arrays of heights.
#pragma once

#include "scree/io/array_reader.hpp"
#include "scree/io/input_file.hpp"

namespace scree::io {

enum class PngMeaning { colours, greys };

// Goes through the file once, to find its ring and its palette. With no `meaning`, the pixels decide.
std::unique_ptr<ArrayReader> open_png_array(InputFile file, std::optional<PngMeaning> meaning,
                                            const ReadOptions& options = {});

}  // namespace scree::io
