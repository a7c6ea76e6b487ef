#pragma once

#include <array>

#include "scree/geometry/view.hpp"

namespace scree::wave {

// Goes through memory that will be needed soon, a few cache lines at a time. The inner loops prefetch one
// line for each slot, since a burst would stall them.
class Prefetcher {
 public:
  static constexpr Index kLine = 64;

  // About `lines` will be taken before the memory is needed. It comes last, so that it is still in the cache
  // then.
  void restart(Index lines) {
    count_ = part_ = row_ = byte_ = 0;
    idle_lines_ = lines;
  }

  void add(RawView rows) {
    if (rows.bounds().empty() || count_ == std::ssize(parts_)) return;
    const bool is_dense = rows.pitch() == rows.width();
    parts_[count_++] = {rows.row(0), is_dense ? 1 : rows.height(), rows.pitch() * rows.cell_bytes(),
                        (is_dense ? rows.extent().cells() : rows.width()) * rows.cell_bytes()};
    idle_lines_ -= rows.extent().cells() * rows.cell_bytes() / kLine * 3 / 2;
  }

  // The first of the next lines. They may run past the end of a row, which does no harm.
  const std::byte* take(Index lines) {
    idle_lines_ -= lines;
    if (idle_lines_ > 0 || part_ == count_) return reinterpret_cast<const std::byte*>(this);
    const Part& part = parts_[part_];
    const std::byte* first = part.first + row_ * part.pitch + byte_;
    byte_ += lines * kLine;
    if (byte_ >= part.row_bytes) byte_ = 0, ++row_;
    if (row_ == part.rows) row_ = 0, ++part_;
    return first;
  }

 private:
  struct Part {
    const std::byte* first;
    Index rows, pitch, row_bytes;
  };

  std::array<Part, 8> parts_{};
  Index count_ = 0, part_ = 0, row_ = 0, byte_ = 0;
  Index idle_lines_ = 0;
};

}  // namespace scree::wave
