// Adds a fold's relays to its heights, and takes them away. Both do nothing to a fold that has none.
#pragma once

#include "codelets/sandpile/fold.hpp"
#include "scree/sandpile/heights.hpp"

namespace scree::sandpile {

Heights with_relays(runtime::Session& session, Heights heights, const Fold& fold);
// The grains that the relays have yet to give back are added to their neighbours.
Heights without_relays(runtime::Session& session, Heights heights, const Fold& fold);

}  // namespace scree::sandpile
