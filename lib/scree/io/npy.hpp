// NumPy's .npy files.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "scree/geometry/rows.hpp"
#include "scree/io/array_reader.hpp"
#include "scree/io/input_file.hpp"

namespace scree::io {

// Writes unsigned cells as a (rows, columns) array of unsigned integers `item_bytes` wide, which must hold
// them.
void write_npy(const std::filesystem::path& path, RawView cells, Index item_bytes);
void write_npy(const std::filesystem::path& path, const Rows& rows, Index item_bytes);
// The same for a (layers, rows, columns) array, if there are layers.
void write_npy(const std::filesystem::path& path, const Rows& rows, Index item_bytes,
               std::optional<Index> layers);

// What comes before so many records of 64-bit integers, with these names.
std::string npy_header_for_records(std::span<const std::string> names, Index records);

// Writes a (rows, columns) array of float64, a row at a time.
void write_npy(const std::filesystem::path& path, Extent extent,
               const std::function<void(Index row, std::span<double>)>& fill_row);

// The same for a (layers, rows, columns) array. Rows count on through the layers.
void write_npy(const std::filesystem::path& path, Extent layer, Index layers,
               const std::function<void(Index row, std::span<double>)>& fill_row);

// Reads a two-dimensional array of numbers, of any width, byte order and memory order. Throws InputError,
// naming the file, for anything else.
class NpyReader final : public ArrayReader {
 public:
  // These read the header, and check it against the file's length.
  explicit NpyReader(const std::filesystem::path& path) : NpyReader(InputFile(path)) {}
  explicit NpyReader(InputFile file) : NpyReader(std::move(file), 2) {}
  // Of 2 or 3 dimensions. With 3, the rows count on through the layers.
  NpyReader(InputFile file, int dimensions);
  static constexpr int kTwoOrThree = 0;

  Index layers() const { return layers_; }
  std::optional<Index> stated_layers() const override {
    return dimensions_ == 3 ? std::optional(layers_) : std::nullopt;
  }
  Extent extent() const override { return extent_; }
  void read(const TakeRun<std::uint64_t>& take_run) override;
  void read_reals(const TakeRun<double>& take_run) override;

 private:
  // `convert(item, value)` sets the value from an item's bytes and returns null, or returns what is wrong.
  template <class Value, class Convert>
  void read_as(const Convert& convert, const TakeRun<Value>& take_run);
  long double real_at(const char* item) const;
  void parse_header(std::string header);
  std::string take(Index bytes);
  [[noreturn]] void refuse(std::string_view reason) const { file_.refuse(reason); }

  InputFile file_;
  std::uint64_t data_start_ = 0;
  Extent extent_;
  int dimensions_ = 2;
  Index layers_ = 1;
  Index item_bytes_ = 1;
  std::string type_;  // such as <f8
  bool big_endian_ = false;
  bool columns_first_ = false;
};

}  // namespace scree::io
