// The same sandpile at half the size, on any lattice.
#pragma once

#include "scree/sandpile/head_start/hierarchy.hpp"

namespace scree::sandpile::lattice {

// Short periodic axes stay as they are, since they don't bound how far sand travels.
LatticeGraph coarser_graph(const LatticeGraph& fine);

// How sand settles depends on the start's fine texture, which averaging wipes out. So each cell takes the
// height of one near it, unless the start has peaks. A cell is live only if all those nearest to it are.
Level coarser_level(runtime::Session& session, const Level& fine, bool has_peaks);

}  // namespace scree::sandpile::lattice
