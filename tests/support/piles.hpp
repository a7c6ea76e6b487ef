// Random starts for property tests.
#pragma once

#include "tests/support/random.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/targets.hpp"

namespace scree::test {

// Mostly small, but often past one vector of columns or eight strips of rows.
inline Extent random_extent(Random& random) {
  switch (random.between(0, 5)) {
    case 0: return {random.between(1, 4), random.between(1, 4)};
    case 1: return {random.between(60, 300), random.between(1, 12)};
    case 2: return {random.between(1, 12), random.between(60, 300)};
    default: return {random.between(1, 48), random.between(1, 48)};
  }
}

// A random background, and a few piles, some at the very limit of a cell size.
inline ReferencePile random_pile(Random& random, Extent extent) {
  const auto most = random.pick<Index>({0, 3, 3, 4, 7, 7, 9, 40});
  const Index least = random.one_in(3) ? most : 0;
  Cells cells(extent.cells());
  for (auto& cell : cells) cell = random.between(least, most);
  std::vector<Index> piles{4, 8, 126, 127, 255, 256, 3000};
  if (std::min(extent.width, extent.height) <= 12) {
    piles.insert(piles.end(), {65535, 65536, UINT32_MAX, Index{1} << 32, Index{1} << 59});
  }
  for (Index left = random.between(0, 3); left > 0; --left) {
    cells[random.between(0, extent.cells() - 1)] = random.pick(piles);
  }
  return {extent, cells};
}

}  // namespace scree::test
