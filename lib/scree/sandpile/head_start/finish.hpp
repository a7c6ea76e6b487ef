// From a guess, however bad, to the exact result.
#pragma once

#include "scree/sandpile/head_start/folded_start.hpp"
#include "scree/sandpile/stabilise.hpp"

namespace scree::sandpile {

// Topples from `start` itself, and keeps the odometer.
Stabilised topple_and_count(runtime::Session& session, RawView start, const Options& options);

// Topples what `guess`, less `margin`, leaves; lowers it and topples again until the burning proof passes.
// The guess's Laplacian must stay within 2^62, and its memory becomes the odometer's. A checkpoint takes the
// place of the guess. The result is folded as the start is.
Stabilised finish_from_guess(runtime::Session& session, const FoldedStart& start, Odometer guess,
                             std::uint64_t margin, const Options& options);

// The whole of a folded result, with its grains counted. It has an odometer only if the options keep one.
Stabilised unfolded_result(runtime::Session& session, Stabilised result, const Fold& fold,
                           const Options& options);

}  // namespace scree::sandpile
