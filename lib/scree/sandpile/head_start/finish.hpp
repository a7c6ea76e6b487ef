// From a guess, however bad, to the exact result.
#pragma once

#include "scree/sandpile/stabilise.hpp"

namespace scree::sandpile {

// Topples from `start` itself, and keeps the odometer.
Stabilised topple_and_count(runtime::Session& session, RawView start, const Options& options);

// Topples what `guess`, less `margin`, leaves; lowers it and topples again until the burning proof passes.
// Keeps the odometer. The guess's Laplacian must stay within 2^62. A checkpoint takes the place of the guess.
Stabilised finish_from_guess(runtime::Session& session, RawView start, Odometer guess, std::uint64_t margin,
                             const Options& options);

// Tells the observer of a phase, and returns a callback that passes the progress on to it.
engine::ProgressCallback announce(const Options& options, std::string_view phase);

}  // namespace scree::sandpile
