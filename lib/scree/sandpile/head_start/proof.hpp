// The burning proof.
#pragma once

#include "scree/sandpile/odometer.hpp"

namespace scree::sandpile {

// For stable `heights` that are the start after `odometer`: whether no smaller odometer would leave it
// stable. By the least action principle, both are then exact.
bool proves_least(runtime::Session& session, RawView heights, View<const std::uint64_t> odometer);

}  // namespace scree::sandpile
