// How a row of cells lies in a pass's ring: as a plane for each member, or whole, with a margin at each end.
#pragma once

#include "scree/stencil/form.hpp"

namespace scree::stencil::detail {

class LineLayout {
 public:
  LineLayout(const CellForm& cell, Index width, Index radius);

  Index pitch() const { return pitch_; }
  Index bytes() const { return bytes_; }  // from one line to the next
  // Column 0 of that line of those in `memory`.
  std::byte* line(std::byte* memory, Index number) const { return memory + number * bytes_ + margin_bytes_; }

  void put(const std::byte* cells, std::byte* line, Index column, Index count) const;
  void get(std::byte* cells, const std::byte* line, Index column, Index count) const;
  void fill(const std::byte* cell, std::byte* line, Index count) const;
  void copy_column(std::byte* line, Index from, Index to) const;
  // In anything but padding.
  bool differ(const std::byte* one, const std::byte* other, Index column, Index count) const;

 private:
  // Calls `action(bytes into the line, bytes of a value)`.
  template <class Action>
  void for_each_plane(const Action& action) const;

  const CellForm& cell_;
  const bool masks_;
  Index pitch_ = 0;
  Index margin_bytes_ = 0;
  Index bytes_ = 0;
};

}  // namespace scree::stencil::detail
