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
  RawGrid(Extent extent, Index cell_bytes) : RawGrid(extent, cell_bytes, Rect::of(extent)) {}
  // Only the cells of `stored` have memory. It may reach beyond the extent.
  RawGrid(Extent extent, Index cell_bytes, Rect stored)
      : buffer_(stored.extent().cells() * cell_bytes),
        cells_(
            RawView(buffer_.data(), stored.extent(), stored.width(), cell_bytes).placed_at(stored, extent)) {}

  Extent extent() const { return cells_.extent(); }
  Index cell_bytes() const { return cells_.cell_bytes(); }
  RawView view() const { return cells_; }

 private:
  Buffer buffer_;
  RawView cells_;
};

template <class Cell>
class Grid {
 public:
  Grid() = default;
  explicit Grid(Extent extent) : cells_(extent, sizeof(Cell)) {}
  explicit Grid(RawGrid cells) : cells_(std::move(cells)) { assert(cells_.cell_bytes() == sizeof(Cell)); }

  Extent extent() const { return cells_.extent(); }
  View<Cell> view() const {
    return {reinterpret_cast<Cell*>(cells_.view().row(0)), extent(), cells_.view().pitch()};
  }

 private:
  RawGrid cells_;
};

}  // namespace scree
