// The head start for a recurrent equivalent. Any topplings and untopplings keep a configuration in its class,
// so there is no odometer to find: whatever comes out stable and passes the burning test is the answer.
#pragma once

#include "scree/sandpile/head_start/folded_start.hpp"
#include "scree/sandpile/stabilise.hpp"

namespace scree::sandpile {

// Of the start, or of its negative.
Stabilised recurrent_by_levels(runtime::Session& session, RawView start, const Census& census, Sign sign,
                               const Options& options);

}  // namespace scree::sandpile
