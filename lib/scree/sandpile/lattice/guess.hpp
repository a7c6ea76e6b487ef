// The steps of a head start that read the lattice. Each is described beside its namesake in head_start/,
// which calls it for all but the open square grid.
#pragma once

#include "scree/sandpile/head_start/apply_guess.hpp"
#include "scree/sandpile/head_start/potential.hpp"

namespace scree::sandpile::lattice {

// In `Aim::density`, which must hold up to twice the tallest stable height.
inline constexpr double kUnitsInGrain = 1024;

// A density from each result's heights; their sizes follow from the level's, as `coarser_graph` has them.
Density expected_density(runtime::Session& session, const FoldedStart& level,
                         std::span<const CoarseResult> results);

// Sets `counts` to the doubles that take the start to the aim.
void solve_for_counts(runtime::Session& session, const FoldedStart& start, const Aim& aim,
                      const Odometer& counts);

std::uint64_t topple_by(runtime::Session& session, const FoldedStart& start, const Odometer& counts);

Heights apply_guess(runtime::Session& session, const FoldedStart& start, const Odometer& guess,
                    std::uint64_t margin, Counts kind);

}  // namespace scree::sandpile::lattice
