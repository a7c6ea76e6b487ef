// Text matrices, and lists of `x y grains` lines.
#pragma once

#include "scree/io/array_reader.hpp"
#include "scree/io/input_file.hpp"
#include "scree/io/text_notes.hpp"

namespace scree::io {

// Scans the file once, to check its shape. With no `layout`, it is inferred from the content, and a file that
// is ambiguous is refused.
std::unique_ptr<ArrayReader> open_text_array(InputFile file, std::optional<TextLayout> layout,
                                             const ReadOptions& options = {});

}  // namespace scree::io
