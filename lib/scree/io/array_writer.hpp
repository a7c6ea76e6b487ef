// Writes grids of unsigned cells as .npy, text matrices and lists. docs/files.md has the formats.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "scree/geometry/rows.hpp"

namespace scree::io {

struct WriteOptions {
  std::optional<std::string> format{};  // one of `output_formats()`; else the extension decides
  Index item_bytes = 8;                 // the size of a .npy file's integers; every cell must fit
  Index left = 0;                       // in a list, the coordinates of the top left cell
  Index top = 0;
  std::optional<Index> layers{};  // of a solid, whose rows count on through them; only .npy records that
};

std::vector<std::string> output_formats();

// Returns `format` if it is given, else the format that the extension names, and txt for "-". Throws
// InputError if the format is unknown, or is binary and would go to a terminal.
std::string output_format(const std::filesystem::path& path, const std::optional<std::string>& format = {});

// Writes any of `output_formats()` except png. It asks `rows` for each row once.
void write_array(const std::filesystem::path& path, const Rows& rows, const WriteOptions& options = {});

}  // namespace scree::io
