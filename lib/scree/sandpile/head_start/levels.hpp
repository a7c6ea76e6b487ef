// The recursion: each level's odometer is guessed from the result at half its size.
#pragma once

#include "scree/sandpile/stabilise.hpp"

namespace scree::sandpile {

Stabilised stabilise_by_levels(runtime::Session& session, RawView start, const Census& census,
                               const Options& options);
// Of a rectangle.
Stabilised identity_by_levels(runtime::Session& session, Extent cells, const Options& options);

}  // namespace scree::sandpile
