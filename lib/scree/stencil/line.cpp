#include "scree/stencil/line.hpp"

#include <cstring>

namespace scree::stencil::detail {

template <class Action>
void LineLayout::for_each_plane(const Action& action) const {
  if (cell_.split == nullptr) return action(0, cell_.bytes);
  Index start = 0;
  for (const Member& member : cell_.members) {
    action(start, Index{member.bytes});
    start += member.bytes * pitch_;
  }
}

LineLayout::LineLayout(const CellForm& cell, Index width, Index radius)
    : cell_(cell), masks_(cell.split == nullptr && cell.has_padding()) {
  if (cell.bytes == 0) return;
  constexpr Index kCacheLine = 64;
  // An odd number of cache lines, so that rows and planes fall in different sets of the cache.
  const auto odd_lines = [](Index bytes) { return (divide_up(bytes, kCacheLine) | 1) * kCacheLine; };
  Index least = INT64_MAX;
  Index most = 0;
  Index all = 0;
  for_each_plane([&](Index /*start*/, Index bytes) {
    least = std::min(least, bytes);
    most = std::max(most, bytes);
    all += bytes;
  });
  // A plane's left margin lies at the end of the one before.
  pitch_ =
      cell.split == nullptr ? width + radius : odd_lines((width + radius) * least + radius * most) / least;
  margin_bytes_ = round_up(radius * most, kCacheLine);
  bytes_ = odd_lines(margin_bytes_ + all * pitch_);
}

void LineLayout::put(const std::byte* cells, std::byte* line, Index column, Index count) const {
  if (cell_.split != nullptr) return cell_.split(const_cast<std::byte*>(cells), line, pitch_, column, count);
  std::memcpy(line + column * cell_.bytes, cells, count * cell_.bytes);
}

void LineLayout::get(std::byte* cells, const std::byte* line, Index column, Index count) const {
  if (cell_.join != nullptr) return cell_.join(cells, const_cast<std::byte*>(line), pitch_, column, count);
  std::memcpy(cells, line + column * cell_.bytes, count * cell_.bytes);
}

void LineLayout::fill(const std::byte* cell, std::byte* line, Index count) const {
  put(cell, line, 0, 1);
  for_each_plane([&](Index start, Index bytes) {
    for (Index done = 1; done < count; done *= 2)
      std::memcpy(line + start + done * bytes, line + start, std::min(done, count - done) * bytes);
  });
}

void LineLayout::copy_column(std::byte* line, Index from, Index to) const {
  for_each_plane([&](Index start, Index bytes) {
    std::memcpy(line + start + to * bytes, line + start + from * bytes, bytes);
  });
}

bool LineLayout::differ(const std::byte* one, const std::byte* other, Index column, Index count) const {
  bool differs = false;
  for_each_plane([&](Index start, Index bytes) {
    const Index first = start + column * bytes;
    differs = differs || std::memcmp(one + first, other + first, count * bytes) != 0;
  });
  if (!differs || !masks_) return differs;
  for (Index byte = column * cell_.bytes; byte < (column + count) * cell_.bytes;) {
    for (const std::byte bits : cell_.value_bits) {
      if (((one[byte] ^ other[byte]) & bits) != std::byte{}) return true;
      ++byte;
    }
  }
  return false;
}

}  // namespace scree::stencil::detail
