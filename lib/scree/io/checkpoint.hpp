// The checkpoint file: named arrays, the problem that they belong to, and a checksum. docs/checkpoints.md has
// the format.
#pragma once

#include <fstream>
#include <map>
#include <string>

#include "scree/geometry/rows.hpp"
#include "scree/io/output_file.hpp"

namespace scree::io {

// An existing file at the path is replaced only by `commit`.
class CheckpointWriter {
 public:
  CheckpointWriter(const std::filesystem::path& path, std::string_view problem);

  void add(std::string_view name, const Rows& rows);
  void commit();

 private:
  void write(std::span<const std::byte> bytes);
  void write_number(std::uint64_t number);
  void write_text(std::string_view text);

  OutputFile file_;
  std::uint64_t checksum_ = 0;
};

// Throws InputError, naming the file.
class CheckpointReader {
 public:
  struct Array {
    Extent extent;
    Index cell_bytes = 1;
    Index start = 0;  // the byte offset of its cells in the file
  };

  // Verifying the checksum reads the whole file, so only one rank needs to pass true for `check_sum`.
  explicit CheckpointReader(const std::filesystem::path& path, bool check_sum = true);

  const std::string& problem() const { return problem_; }
  const std::map<std::string, Array>& arrays() const { return arrays_; }

  // Reads the part `window` of an array. `to` must have the window's extent and the array's cell size.
  void read(const Array& array, Rect window, RawView to);

  [[noreturn]] void refuse(std::string_view reason) const;

 private:
  void take(std::span<std::byte> bytes);
  Index take_number(Index most);
  std::string take_text();
  void check_checksum();

  std::filesystem::path path_;
  std::ifstream file_;
  Index file_bytes_ = 0;
  std::string problem_;
  std::map<std::string, Array> arrays_;
};

}  // namespace scree::io
