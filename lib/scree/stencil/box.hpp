// Sizes, places and boxes in up to three dimensions.
#pragma once

#include <array>

#include "scree/geometry/rect.hpp"

namespace scree::stencil {

struct Extent3D {
  Index width = 0;
  Index height = 0;
  Index layers = 0;

  constexpr Index cells() const { return width * height * layers; }
  constexpr bool operator==(const Extent3D&) const = default;
};

// A cell of a field, with its indices in NumPy's order.
struct Place {
  constexpr Place(Index its_row, Index its_column) : row(its_row), column(its_column) {}
  constexpr Place(Index its_layer, Index its_row, Index its_column)
      : layer(its_layer), row(its_row), column(its_column), dimensions(3) {}

  Index layer = 0;
  Index row;
  Index column;
  int dimensions = 2;
};

namespace detail {

// A number for each axis, from the one that lies together in memory. A flat field has one layer.
enum Axis : std::size_t { kColumns, kRows, kLayers };
inline constexpr std::array kAxes{kColumns, kRows, kLayers};
using Triple = std::array<Index, 3>;

constexpr Triple triple_of(Extent3D extent) { return {extent.width, extent.height, extent.layers}; }
constexpr Triple triple_of(Place place) { return {place.column, place.row, place.layer}; }

// From 0, also for a negative index.
constexpr Index wrapped(Index index, Index length) { return (index % length + length) % length; }

// [low, high) along each axis.
struct Box {
  Triple low = {};
  Triple high = {};

  static constexpr Box of(Triple extent) { return {{}, extent}; }
  static constexpr Box at(Triple cell) { return {cell, {cell[0] + 1, cell[1] + 1, cell[2] + 1}}; }

  constexpr Index length(Axis axis) const { return high[axis] - low[axis]; }
  constexpr Triple extent() const { return {length(kColumns), length(kRows), length(kLayers)}; }
  constexpr Index cells() const { return length(kColumns) * length(kRows) * length(kLayers); }
  constexpr bool empty() const { return std::min({length(kColumns), length(kRows), length(kLayers)}) <= 0; }
  constexpr bool contains(Axis axis, Index index) const { return low[axis] <= index && index < high[axis]; }
  constexpr bool contains(Triple cell) const {
    return contains(kColumns, cell[0]) && contains(kRows, cell[1]) && contains(kLayers, cell[2]);
  }

  constexpr Box grown(Triple by, Index times = 1) const {
    Box box;
    for (const Axis axis : kAxes)
      box = box.with(axis, low[axis] - times * by[axis], high[axis] + times * by[axis]);
    return box;
  }
  constexpr Box clipped(const Box& bounds) const {
    Box box;
    for (const Axis axis : kAxes)
      box = box.with(axis, std::max(low[axis], bounds.low[axis]), std::min(high[axis], bounds.high[axis]));
    return box;
  }
  // The same cells, counted from the corner of `frame`; `placed_in` undoes it.
  constexpr Box relative_to(const Box& frame) const { return moved(frame.low, -1); }
  constexpr Box placed_in(const Box& frame) const { return moved(frame.low, 1); }
  constexpr Box moved(Triple by, Index times) const {
    Box box;
    for (const Axis axis : kAxes)
      box = box.with(axis, low[axis] + times * by[axis], high[axis] + times * by[axis]);
    return box;
  }
  constexpr Box with(Axis axis, Index first, Index end) const {
    Box box = *this;
    box.low[axis] = first;
    box.high[axis] = end;
    return box;
  }

  constexpr bool operator==(const Box&) const = default;
};

}  // namespace detail
}  // namespace scree::stencil
