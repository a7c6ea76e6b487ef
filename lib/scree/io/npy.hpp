// NumPy's .npy files.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <span>
#include <string>

#include "scree/geometry/rows.hpp"

namespace scree::io {

// Writes unsigned cells as a (rows, columns) array of unsigned integers `item_bytes` wide, which must hold
// them.
void write_npy(const std::filesystem::path& path, RawView cells, Index item_bytes);

void write_npy(const std::filesystem::path& path, const Rows& cells, Index item_bytes);

// Writes a (rows, columns) array of float64, a row at a time.
void write_npy(const std::filesystem::path& path, Extent extent,
               const std::function<void(Index row, std::span<double>)>& fill_row);

// Reads a two-dimensional array of numbers, of any width, byte order and memory order. Throws InputError,
// naming the file, for anything else.
class NpyReader {
 public:
  // Reads the header, and checks it against the file's length.
  explicit NpyReader(const std::filesystem::path& path);

  Extent extent() const { return extent_; }

  // Each calls `take_run(row, first column, values)` until all cells are given, and may be called again.
  // The first takes integers from 0 up; the second, any finite numbers.
  void read(const std::function<void(Index, Index, std::span<const std::uint64_t>)>& take_run);
  void read_reals(const std::function<void(Index, Index, std::span<const double>)>& take_run);

 private:
  // `convert(bits)` gives an item's value, or nothing if it is `fault`.
  template <class Value, class Convert>
  void read_as(const Convert& convert, std::string_view fault,
               const std::function<void(Index, Index, std::span<const Value>)>& take_run);
  void parse_header(std::string header);
  std::string take(Index bytes);
  [[noreturn]] void refuse(std::string_view reason) const;

  std::filesystem::path path_;
  std::ifstream file_;
  std::uint64_t data_start_ = 0;
  Extent extent_;
  Index item_bytes_ = 1;
  std::string type_;  // such as <f8
  bool big_endian_ = false;
  bool columns_first_ = false;
};

}  // namespace scree::io
