// NumPy's .npy files.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <span>
#include <string>

#include "scree/geometry/view.hpp"

namespace scree::io {

// Writes unsigned cells as a (rows, columns) array of unsigned integers `item_bytes` wide, which must hold
// them.
void write_npy(const std::filesystem::path& path, RawView cells, Index item_bytes);

// Reads a two-dimensional array of integers from 0 up, of any width, byte order and memory order. Throws
// InputError, naming the file, for anything else.
class NpyReader {
 public:
  // Reads the header, and checks it against the file's length.
  explicit NpyReader(const std::filesystem::path& path);

  Extent extent() const { return extent_; }

  // Calls `take_run(row, first column, values)` until all cells are given. May be called again.
  void read(const std::function<void(Index, Index, std::span<const std::uint64_t>)>& take_run);

 private:
  void parse_header(std::string header);
  std::string take(Index bytes);
  [[noreturn]] void refuse(std::string_view reason) const;

  std::filesystem::path path_;
  std::ifstream file_;
  std::uint64_t data_start_ = 0;
  Extent extent_;
  Index item_bytes_ = 1;
  bool signed_ = false;
  bool big_endian_ = false;
  bool columns_first_ = false;
};

}  // namespace scree::io
