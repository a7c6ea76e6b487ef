// Rectangles of cells that own their memory. They start as zeros, and cost nothing until touched.
#pragma once

#include <cstddef>
#include <memory>

#include "scree/geometry/view.hpp"

namespace scree {

// Zeroed bytes on a cache-line boundary. Throws std::bad_alloc.
class Buffer {
 public:
  Buffer() : Buffer(0) {}
  explicit Buffer(Index bytes);

  std::byte* data() const { return data_.get(); }

 private:
  struct Release {
    std::size_t mapped_bytes;  // 0 if from the heap
    void operator()(std::byte* data) const;
  };
  std::unique_ptr<std::byte, Release> data_;
};

class RawGrid {
 public:
  RawGrid() = default;
  RawGrid(Extent extent, Index cell_bytes)
      : buffer_(extent.cells() * cell_bytes), extent_(extent), cell_bytes_(cell_bytes) {}

  Extent extent() const { return extent_; }
  Index cell_bytes() const { return cell_bytes_; }
  RawView view() const { return {buffer_.data(), extent_, extent_.width, cell_bytes_}; }

 private:
  Buffer buffer_;
  Extent extent_;
  Index cell_bytes_ = 1;
};

template <class Cell>
class Grid {
 public:
  Grid() = default;
  explicit Grid(Extent extent) : cells_(extent, sizeof(Cell)) {}
  explicit Grid(RawGrid cells) : cells_(std::move(cells)) { assert(cells_.cell_bytes() == sizeof(Cell)); }

  Extent extent() const { return cells_.extent(); }
  View<Cell> view() const { return {reinterpret_cast<Cell*>(cells_.view().row(0)), extent()}; }

 private:
  RawGrid cells_;
};

}  // namespace scree
