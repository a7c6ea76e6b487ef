// Arrays as NumPy, Python, JSON, MATLAB and Mathematica print them.
#pragma once

#include "scree/io/spool.hpp"
#include "scree/io/text_lines.hpp"

namespace scree::io {

// Rewrites such an array into a temporary file as a plain table, with a line for each row. Empty if the file
// holds no such array. Throws InputError.
std::optional<Spool> rows_in_brackets(TextLines lines);

}  // namespace scree::io
