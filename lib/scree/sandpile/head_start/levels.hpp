// The recursion: each level's odometer is guessed from the result at half its size.
#pragma once

#include "scree/sandpile/stabilise.hpp"

namespace scree::sandpile {

// The most memory that these take, beside the start.
inline constexpr double kHeadStartBytesPerCell = 23;

// Judged from a tiny copy of the problem.
bool head_start_pays(runtime::Session& session, RawView start, const Census& census);
bool identity_head_start_pays(Extent cells);

// Both keep the odometer.
Stabilised stabilise_by_levels(runtime::Session& session, RawView start, const Options& options);
Stabilised identity_by_levels(runtime::Session& session, Extent cells, const Options& options);

}  // namespace scree::sandpile
