// Whether a head start would be faster than plain toppling. The answer must cost next to nothing.
#pragma once

#include "scree/sandpile/heights.hpp"

namespace scree::sandpile {

bool head_start_pays(runtime::Session& session, RawView start, const Census& census);
// Below this, it never does; above, it always does for the identity.
bool large_enough_for_head_start(Extent cells);

}  // namespace scree::sandpile
