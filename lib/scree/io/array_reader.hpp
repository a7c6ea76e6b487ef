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
};

// Takes cells that lie side by side in a row.
template <class Value>
using TakeRun = std::function<void(Index row, Index first_column, std::span<const Value>)>;

// Throws InputError, naming the file and the line or cell.
class ArrayReader {
 public:
  virtual ~ArrayReader() = default;

  virtual Extent extent() const = 0;

  // Only for a list: its box, in its own coordinates. Runs count their rows and columns from the box's
  // corner.
  virtual std::optional<Rect> list_bounds() const { return std::nullopt; }

  // False only for a list whose box is no more than the one round its cells.
  virtual bool states_size() const { return true; }

  // Each gives every cell, in any order, and may be called again. A list gives only the cells that it lists,
  // as often as it lists them. The first takes whole numbers from 0 to 2^64 - 1; the second, any finite
  // numbers.
  virtual void read(const TakeRun<std::uint64_t>& take_run) = 0;
  virtual void read_reals(const TakeRun<double>& take_run) = 0;
};

std::vector<std::string> input_formats();

std::unique_ptr<ArrayReader> open_array(const std::filesystem::path& path, const ReadOptions& options = {});

}  // namespace scree::io
