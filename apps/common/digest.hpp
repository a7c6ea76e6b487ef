// Short checksums, to tell whether two runs had the same input or the same result.
#pragma once

#include <filesystem>
#include <string>

#include "scree/engine/distributed_grid.hpp"

namespace scree::apps {

std::string digest_of_text(std::string_view text);
// These throw InputError. The second reads only the last few bytes.
std::string digest_of_file(const std::filesystem::path& path);
std::string digest_of_end(const std::filesystem::path& path);
// Of a grid of 8 or 16 bytes a cell, or of narrower unsigned cells by their values. Every rank must call it.
std::string digest_of_grid(const engine::DistributedView& grid);

}  // namespace scree::apps
