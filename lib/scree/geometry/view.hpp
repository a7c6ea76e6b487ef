// Windows onto rows of cells that someone else owns.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

#include "scree/geometry/rect.hpp"

namespace scree {

template <class Cell>
class View {
 public:
  View() = default;
  View(Cell* data, Extent extent, Index pitch) : data_(data), extent_(extent), pitch_(pitch) {}
  View(Cell* data, Extent extent) : View(data, extent, extent.width) {}

  // NOLINTNEXTLINE(google-explicit-constructor): converts as a pointer does
  operator View<const Cell>() const { return {data_, extent_, pitch_}; }

  Extent extent() const { return extent_; }
  Index width() const { return extent_.width; }
  Index height() const { return extent_.height; }
  Index pitch() const { return pitch_; }  // in cells
  Rect bounds() const { return Rect::of(extent_); }

  Cell* row(Index index) const { return data_ + index * pitch_; }
  Cell& operator()(Index row_index, Index column) const {
    assert(bounds().contains(row_index, column));
    return row(row_index)[column];
  }
  View window(const Rect& rect) const { return {row(rect.top) + rect.left, rect.extent(), pitch_}; }

 private:
  Cell* data_ = nullptr;
  Extent extent_;
  Index pitch_ = 0;
};

// A view whose cell size is known only at run time: what the engine moves about.
class RawView {
 public:
  RawView() = default;
  RawView(void* data, Extent extent, Index pitch, Index cell_bytes)
      : data_(static_cast<std::byte*>(data)), extent_(extent), pitch_(pitch), cell_bytes_(cell_bytes) {}

  template <class Cell>
  // NOLINTNEXTLINE(google-explicit-constructor): forgets only the type
  RawView(View<Cell> view) : RawView(view.row(0), view.extent(), view.pitch(), sizeof(Cell)) {}

  Extent extent() const { return extent_; }
  Index width() const { return extent_.width; }
  Index height() const { return extent_.height; }
  Index pitch() const { return pitch_; }  // in cells
  Index cell_bytes() const { return cell_bytes_; }
  Index row_bytes() const { return extent_.width * cell_bytes_; }
  Rect bounds() const { return Rect::of(extent_); }

  std::byte* row(Index index) const { return data_ + index * pitch_ * cell_bytes_; }
  RawView window(const Rect& rect) const {
    assert(rect.empty() || rect.clipped(bounds()) == rect);
    return {row(rect.top) + rect.left * cell_bytes_, rect.extent(), pitch_, cell_bytes_};
  }

  // These cells as the part `place` of a larger grid, of which no other part may be touched.
  RawView placed_at(const Rect& place, Extent whole) const {
    const auto corner =
        reinterpret_cast<std::uintptr_t>(data_) - (place.top * pitch_ + place.left) * cell_bytes_;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the corner lies outside the memory
    return {reinterpret_cast<void*>(corner), whole, pitch_, cell_bytes_};
  }

  template <class Cell>
  View<Cell> as() const {
    assert(sizeof(Cell) == cell_bytes_);
    return {reinterpret_cast<Cell*>(data_), extent_, pitch_};
  }

 private:
  std::byte* data_ = nullptr;
  Extent extent_;
  Index pitch_ = 0;
  Index cell_bytes_ = 1;
};

// Calls `action` with the view typed as unsigned integers of its cell size.
template <class Action>
decltype(auto) visit_unsigned(RawView view, const Action& action) {
  switch (view.cell_bytes()) {
    case 1: return action(view.as<std::uint8_t>());
    case 2: return action(view.as<std::uint16_t>());
    case 4: return action(view.as<std::uint32_t>());
    default: return action(view.as<std::uint64_t>());
  }
}

// The smallest of 1, 2, 4 and 8 bytes that holds `value`.
constexpr Index bytes_to_hold(std::uint64_t value) {
  if (value <= UINT8_MAX) return 1;
  if (value <= UINT16_MAX) return 2;
  return value <= UINT32_MAX ? 4 : 8;
}

inline void copy_cells(RawView from, RawView to) {
  assert(from.extent() == to.extent() && from.cell_bytes() == to.cell_bytes());
  for (Index row = 0; row < from.height(); ++row) std::memcpy(to.row(row), from.row(row), from.row_bytes());
}

inline bool all_zero(RawView cells) {
  std::byte seen{};
  for (Index row = 0; row < cells.height() && seen == std::byte{}; ++row) {
    for (const std::byte byte : std::span(cells.row(row), cells.row_bytes())) seen |= byte;
  }
  return seen == std::byte{};
}

inline void clear_cells(RawView view) {
  for (Index row = 0; row < view.height(); ++row) std::memset(view.row(row), 0, view.row_bytes());
}

}  // namespace scree
