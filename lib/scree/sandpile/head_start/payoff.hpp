// Whether a head start would be faster than plain toppling. The answer must cost next to nothing.
#pragma once

#include "scree/sandpile/stabilise.hpp"

namespace scree::sandpile {

// Whether the options allow one.
bool may_guess(const Options& options);
// Whether the checkpoint is of one. Throws InputError if the options can't go on with it.
bool resumes_head_start(const Options& options);

// If not, it never does.
bool has_sand_for_head_start(const Census& census);
bool head_start_pays(runtime::Session& session, RawView start, const Census& census,
                     const Domain& domain = {});
// Below this, it never does; above, it always does for the identity.
bool large_enough_for_head_start(Extent cells, const Domain& domain = {});

}  // namespace scree::sandpile
