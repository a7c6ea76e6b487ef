// Gives any cells a symmetry of the square.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "scree/geometry/rect.hpp"

namespace scree::test {

// Each letter is a map that leaves the cells as they are: across, down, the transpose, the other transpose, a
// half turn and a quarter turn.
inline const std::vector<std::string> kSymmetries{"", "a", "d", "ad", "h", "t", "o", "to", "q", "adt"};

inline bool needs_square(const std::string& symmetry) {
  return symmetry.find_first_of("toq") != std::string::npos;
}

// Each cell takes the value of the first that it can be mapped to.
template <class Values>
void make_symmetric(Values& values, Extent extent, const std::string& symmetry) {
  const auto image = [width = extent.width, height = extent.height](char map, Index cell) {
    const Index row = cell / width;
    const Index column = cell % width;
    switch (map) {
      case 'a': return row * width + width - 1 - column;
      case 'd': return (height - 1 - row) * width + column;
      case 't': return column * width + row;
      case 'o': return (width - 1 - column) * width + width - 1 - row;
      case 'q': return column * width + width - 1 - row;
      default: return width * height - 1 - cell;
    }
  };
  std::vector<Index> orbit;
  for (Index cell = 0; cell < extent.cells(); ++cell) {
    orbit = {cell};
    for (std::size_t i = 0; i < orbit.size(); ++i) {
      for (const char map : symmetry) {
        if (std::count(orbit.begin(), orbit.end(), image(map, orbit[i])) == 0)
          orbit.push_back(image(map, orbit[i]));
      }
    }
    values[cell] = values[*std::min_element(orbit.begin(), orbit.end())];
  }
}

}  // namespace scree::test
