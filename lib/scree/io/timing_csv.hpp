// The timing CSV: a row a run, with EasyPAP's columns.
#pragma once

#include <filesystem>
#include <string>

#include "scree/geometry/rect.hpp"

namespace scree::io {

struct TimingRow {
  std::string machine{};
  std::string size{};
  Index tilew = 0;
  Index tileh = 0;
  Index threads = 0;
  std::string kernel{};
  std::string variant{};
  std::string tiling{};
  Index iterations = 0;
  std::string schedule{};
  std::string places{};
  std::string label{};
  std::string arg{};
  std::string config{};
  Index time = 0;  // microseconds
};

// Throws InputError if the file can't be appended to, or has neither Scree's header nor EasyPAP's. It creates
// nothing.
void check_timing_file(const std::filesystem::path& path);

// Appends a row under a file lock, in the order of the file's own header. A new or empty file gets Scree's
// header first. If the write fails, the part that was written is removed.
void append_timing(const std::filesystem::path& path, const TimingRow& row);

}  // namespace scree::io
