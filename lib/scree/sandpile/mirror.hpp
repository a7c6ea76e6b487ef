// Grids whose right or lower part is a mirror image of the rest.
#pragma once

#include <algorithm>

#include "scree/geometry/view.hpp"

namespace scree::sandpile {

struct Mirrors {
  Extent whole;
  Extent kept;  // from the top left corner: along each side, the whole or its larger half
};

// Within a window: `target` is `source`, flipped left to right if `across`, else top to bottom.
struct Image {
  Rect source;
  Rect target;
  bool across = false;
};

// Calls `action` for the images in a window, which must also hold their sources. Their order fills the
// corner.
template <class Action>
void for_each_image(const Mirrors& mirrors, Rect window, const Action& action) {
  const auto [width, height] = mirrors.whole;
  const auto [left, top, right, bottom] = window;
  if (const Index first = mirrors.kept.width; right > first) {
    action(Image{Rect{width - right, top, width - first, bottom}.relative_to(window),
                 Rect{first, top, right, bottom}.relative_to(window), true});
  }
  if (const Index first = mirrors.kept.height; bottom > first) {
    action(Image{Rect{left, height - bottom, right, height - first}.relative_to(window),
                 Rect{left, first, right, bottom}.relative_to(window), false});
  }
}

inline void copy_flipped(RawView from, RawView to, bool across) {
  visit_unsigned(from, [&]<class Cell>(View<Cell> source) {
    for (Index row = 0; row < source.height(); ++row) {
      if (across) {
        std::reverse_copy(source.row(row), source.row(row) + source.width(), to.as<Cell>().row(row));
      } else {
        std::copy_n(source.row(row), source.width(), to.as<Cell>().row(source.height() - 1 - row));
      }
    }
  });
}

}  // namespace scree::sandpile
