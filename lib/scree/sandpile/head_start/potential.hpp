// Topplings that are found by solving Poisson's equation. All grids are kept parts.
#pragma once

#include "scree/sandpile/head_start/density.hpp"
#include "scree/sandpile/head_start/folded_start.hpp"
#include "scree/sandpile/head_start/poisson.hpp"
#include "scree/sandpile/odometer.hpp"

namespace scree::sandpile {

using SignedSand = engine::DistributedGridOf<std::int64_t>;

// `plus` less `minus`. Either may be an empty view.
SignedSand difference(runtime::Session& session, Extent cells, RawView plus, RawView minus);

// What the start is to be toppled to.
struct Aim {
  Density density = {};  // or none
  double more = 0;       // on every cell
  Counts kind = Counts::of_either_sign;
  std::uint64_t raised = 0;  // natural counts get so many more
  double tolerance = kGuessTolerance;
};

// What the results of coarser levels, the last one first, lead a level to expect.
Aim aim_from(runtime::Session& session, const FoldedStart& level, std::span<const CoarseResult> results);

// The counts that come nearest to that. The start's sand may be an empty view.
Odometer counts_to_reach(runtime::Session& session, const FoldedStart& start, const Aim& aim);

// Topples the start's sand, which must be a SignedSand. Returns a bound, within a factor of 2, on what is
// then on a cell or missing from it.
std::uint64_t topple_by(runtime::Session& session, const FoldedStart& start, const Odometer& counts);

// The odometer that takes `start` to `result`, on any domain. It is refined until it does so exactly.
Odometer solve_for_odometer(runtime::Session& session, const FoldedStart& start, RawView result);

}  // namespace scree::sandpile
