// Topplings of either sign, on sand of either sign. The counts are taken modulo 2^64.
#pragma once

#include "scree/sandpile/domain.hpp"
#include "scree/sandpile/head_start/poisson.hpp"
#include "scree/sandpile/odometer.hpp"

namespace scree::sandpile {

using SignedSand = engine::DistributedGridOf<std::int64_t>;

// `plus` less `minus`. Either may be an empty view.
SignedSand difference(runtime::Session& session, Extent cells, RawView plus, RawView minus);

Load as_load(runtime::Session& session, View<std::int64_t> sand);

// The counts that come nearest to taking `load` off each cell, from `solve_poisson_on` with that tolerance.
Odometer counts_to_shed(runtime::Session& session, const Domain& domain, Load load, double tolerance);

// Returns the most that is then on a cell, or missing from it.
std::uint64_t topple_by(runtime::Session& session, View<std::int64_t> sand, View<std::uint64_t> counts,
                        const Domain& domain);

// The odometer that takes `start` to `result`, on any domain. It is refined until it does so exactly.
Odometer solve_for_odometer(runtime::Session& session, RawView start, RawView result, const Domain& domain);

}  // namespace scree::sandpile
