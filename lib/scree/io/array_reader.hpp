// Two-dimensional arrays from files of any format. docs/files.md has the rules.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "scree/geometry/rect.hpp"
#include "scree/io/palette.hpp"

namespace scree::io {

struct ReadOptions {
  std::optional<std::string> format{};  // one of `input_formats()`; else the content and the extension decide
  std::optional<std::string> name{};    // what messages call the file, in place of its path
  std::optional<Palette> palette{};     // tried first for a picture
  std::function<void(const std::string&)> warn{};  // gets a sentence if the file could mean something else
  bool takes_solids = false;  // a .npy file may have three dimensions, whose rows count on through the layers
};

// A callback that receives a run of consecutive cells of one row.
template <class Value>
using TakeRun = std::function<void(Index row, Index first_column, std::span<const Value>)>;

// Throws InputError, naming the file and the line or cell.
class ArrayReader {
 public:
  virtual ~ArrayReader() = default;

  virtual Extent extent() const = 0;

  // Only of an array with three dimensions.
  virtual std::optional<Index> stated_layers() const { return std::nullopt; }

  // A list is a file of `x y grains` lines. For one, this gives the rectangle that it covers, in the file's
  // coordinates; `read` counts rows and columns from that rectangle's corner. Empty for other formats.
  virtual std::optional<Rect> list_bounds() const { return std::nullopt; }

  // False only for a list whose rectangle is just the bounding box of its cells.
  virtual bool states_size() const { return true; }

  // Both pass every cell to `take_run`, in any order, and may be called again. A list gives only the cells
  // that it names, once for each mention. `read` accepts whole numbers from 0 to 2^64 - 1, and `read_reals`
  // any finite numbers.
  virtual void read(const TakeRun<std::uint64_t>& take_run) = 0;
  virtual void read_reals(const TakeRun<double>& take_run) = 0;
};

std::vector<std::string> input_formats();

std::unique_ptr<ArrayReader> open_array(const std::filesystem::path& path, const ReadOptions& options = {});

}  // namespace scree::io
