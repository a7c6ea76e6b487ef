#include "scree/sandpile/lattice/field.hpp"

namespace scree::sandpile::lattice {

std::vector<Bond> bonds_of(const LatticeGraph& graph) {
  std::vector<Bond> bonds;
  for (const Index parity : {0, 1}) {
    for (const NeighbourOffset offset : graph.offsets(parity)) {
      const auto known = std::ranges::find(bonds, offset, &Bond::offset);
      (known != bonds.end() ? *known : bonds.emplace_back(Bond{offset})).weights[parity] = 1;
    }
  }
  return bonds;
}

}  // namespace scree::sandpile::lattice
