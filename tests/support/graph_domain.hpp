// A reference pile, as the library takes it.
#pragma once

#include "scree/sandpile.hpp"
#include "tests/support/graph_pile.hpp"

namespace scree::test {

inline sandpile::Domain domain_of(const GraphPile& pile) {
  std::vector<std::array<Index, 2>> sinks;
  for (Index cell = 0; cell < pile.extent.cells(); ++cell) {
    if (pile.sinks[cell]) sinks.push_back({cell / pile.extent.width, cell % pile.extent.width});
  }
  return sandpile::Domain().joined(pile.connectivity).with_sinks(pile.extent, sinks);
}

// In the narrowest cells that hold it.
inline sandpile::Heights heights_of(GraphPile::Counts cells, Extent extent,
                                    const runtime::Ranks& ranks = {}) {
  return sandpile::converted(View(cells.data(), extent), bytes_to_hold(std::ranges::max(cells)), ranks);
}

}  // namespace scree::test
