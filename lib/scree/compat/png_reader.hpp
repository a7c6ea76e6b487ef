// 0.2.0's way to read a PNG file's greys. It forwards to io::PixelFile.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>

#include "scree/geometry/rect.hpp"

namespace scree::io {

// Throws InputError, naming the file.
class PngReader {
 public:
  // Reads only the header.
  explicit PngReader(const std::filesystem::path& path);
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader();

  Extent extent() const;

  // Calls `take_run(row, first column, values)` with greys from 0 to 1, as seen over black.
  void read_brightness(const std::function<void(Index, Index, std::span<const double>)>& take_run);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace scree::io
