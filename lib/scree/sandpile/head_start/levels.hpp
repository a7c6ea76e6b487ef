// The recursion: each level's odometer is guessed from the result at half its size.
#pragma once

#include "scree/sandpile/stabilise.hpp"

namespace scree::sandpile {

// The most memory that these take, beside the start.
inline constexpr double kHeadStartBytesPerCell = 23;
// The same for other domains than rectangles, and for their odometers.
inline constexpr double kMaskedBytesPerCell = 64;

// Both keep the odometer. The second is for rectangles.
Stabilised stabilise_by_levels(runtime::Session& session, RawView start, const Census& census,
                               const Options& options);
Stabilised identity_by_levels(runtime::Session& session, Extent cells, const Options& options);

}  // namespace scree::sandpile
