// Arrays as NumPy, Python, JSON, MATLAB and Mathematica print them.
#pragma once

#include "scree/io/spool.hpp"
#include "scree/io/text_lines.hpp"

namespace scree::io {

// The same numbers, a line for each row. Empty unless the file holds such an array. Throws InputError.
std::optional<Spool> rows_in_brackets(TextLines lines);

}  // namespace scree::io
