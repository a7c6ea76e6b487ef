// The odometer of a rectangle from its top row; see `march_odometer`.
#pragma once

#include "codelets/sandpile/fold.hpp"
#include "scree/sandpile/odometer.hpp"

namespace scree::sandpile {

// The three grids are the kept parts. With no session, the caller's thread does it all.
void march(runtime::Session* session, const Fold& fold, RawView start, RawView result,
           std::span<const std::uint64_t> top_row, const Odometer& odometer);

}  // namespace scree::sandpile
