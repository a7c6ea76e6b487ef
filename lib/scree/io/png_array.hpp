// Pictures of any format, as arrays of heights.
#pragma once

#include "scree/io/array_reader.hpp"
#include "scree/io/input_file.hpp"

namespace scree::io {

enum class PngMeaning { colours, greys };

// Scans the picture once, to find its palette and whether it has a transparent ring round it. With no
// `meaning`, the pixels decide whether heights are colours or grey levels.
std::unique_ptr<ArrayReader> open_png_array(InputFile file, std::optional<PngMeaning> meaning,
                                            const ReadOptions& options = {});

}  // namespace scree::io
