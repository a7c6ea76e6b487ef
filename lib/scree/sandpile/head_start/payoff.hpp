// Whether a head start would be faster than plain toppling. The answer must cost next to nothing.
#pragma once

#include "scree/sandpile/heights.hpp"

namespace scree::sandpile {

bool head_start_pays(runtime::Session& session, RawView start, const Census& census);
bool identity_head_start_pays(Extent cells);

}  // namespace scree::sandpile
