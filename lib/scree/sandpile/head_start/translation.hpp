// A start that is the same all round a periodic axis stays so. One period of it is solved, as a short ring,
// and the result is repeated.
#pragma once

#include "scree/sandpile/stabilise.hpp"

namespace scree::sandpile {

using Solve = std::function<Stabilised(Heights start, const Options& options)>;

// None if the start has no such axis, or the options rule a head start out.
std::optional<Stabilised> solve_one_period(runtime::Session& session, const Heights& start,
                                           const Options& options, const Solve& solve);

}  // namespace scree::sandpile
