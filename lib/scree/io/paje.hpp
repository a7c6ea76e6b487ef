// The Paje trace format, as ViTE and pj_dump read it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "scree/io/trace_spool.hpp"

namespace scree::io {

// `records` are in any order, and refer to `names` for their devices and kernels. The file counts
// milliseconds.
void write_paje_file(const std::filesystem::path& path, const TraceSpool& records,
                     const std::vector<std::string>& names);

}  // namespace scree::io
