// The burning proof. The grids are the kept parts of a fold.
#pragma once

#include "codelets/sandpile/fold.hpp"
#include "scree/sandpile/domain.hpp"
#include "scree/sandpile/odometer.hpp"

namespace scree::sandpile {

// For stable `heights` that are the start after `odometer`: whether no smaller odometer would leave it
// stable. By the least action principle, both are then exact.
bool proves_least(runtime::Session& session, const Fold& fold, RawView heights,
                  View<const std::uint64_t> odometer, const Domain& domain = {});

// Dhar's test, for stable `heights`: whether fire from the sink burns every cell. The sinks must hold 0.
bool burns_whole(runtime::Session& session, const Fold& fold, RawView heights, const Domain& domain);

}  // namespace scree::sandpile
