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
  Index item_bytes = 8;                 // of a .npy file's integers, which must hold every cell
  Index left = 0;                       // a list's coordinates of the first cell
  Index top = 0;
};

std::vector<std::string> output_formats();

// `format` if given, else the extension's, and txt for "-". Throws InputError if it is unknown, or is binary
// and would go to a terminal.
std::string output_format(const std::filesystem::path& path, const std::optional<std::string>& format = {});

// In any format but png. Asks for each row once.
void write_array(const std::filesystem::path& path, const Rows& rows, const WriteOptions& options = {});

}  // namespace scree::io
