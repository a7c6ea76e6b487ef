// Memory for tiles' edges and resident states.
#pragma once

#include <deque>

#include "scree/geometry/grid.hpp"
#include "scree/runtime/tasks.hpp"

namespace scree::engine {

// It is cut from a few large buffers. Their pages are first touched by the tasks that use them, which puts
// them near their workers and keeps that time out of the submitting thread.
class TileMemory {
 public:
  // `most_bytes` is about all that can be asked for.
  TileMemory(Index most_bytes, bool is_pinned) : left_(most_bytes), is_pinned_(is_pinned) {}

  // Zeros, on a cache-line boundary.
  RawView take(Extent extent, Index cell_bytes) {
    constexpr Index kBufferBytes = Index{8} << 20;
    constexpr Index kLeastPinned = Index{1} << 20;  // a smaller buffer shares its pages with others
    const Index bytes = round_up(extent.cells() * cell_bytes, 64);
    if (bytes > std::ssize(spare_)) {
      const Index length = std::max(bytes, std::min(left_, std::max(kBufferBytes, 4 * bytes)));
      left_ -= length;
      spare_ = {buffers_.emplace_back(length).data(), static_cast<std::size_t>(length)};
      if (is_pinned_ && length >= kLeastPinned) pins_.emplace_back(spare_);
    }
    const RawView cells(spare_.data(), extent, extent.width, cell_bytes);
    spare_ = spare_.subspan(bytes);
    return cells;
  }

 private:
  Index left_;
  const bool is_pinned_;
  std::deque<Buffer> buffers_;
  std::deque<runtime::Pinned> pins_;
  std::span<std::byte> spare_;
};

}  // namespace scree::engine
