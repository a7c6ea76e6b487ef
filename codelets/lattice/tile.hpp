// Topples a tile of any lattice on a core: finds its unstable part, lays that out flat, and sweeps it.
#pragma once

#include "codelets/lattice/job.hpp"
#include "codelets/sandpile/sweep.hpp"

namespace scree::sandpile {

Index lattice_workspace_bytes(const LatticeGraph& graph, Extent padded, Index cell_bytes) noexcept;

// The cells must hold the tallest height plus the degree. `workspace` lies on a 64-byte boundary. The result
// is about the owned cells.
SweepResult topple_lattice_tile(RawView cells, const LatticeJob& job, std::byte* workspace);

}  // namespace scree::sandpile
