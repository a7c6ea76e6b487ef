// The toppling of one level of a head start, in as many of its symmetries as the kernels can use.
#pragma once

#include "scree/sandpile/head_start/apply_guess.hpp"
#include "scree/sandpile/stabilise.hpp"
#include "scree/sandpile/state.hpp"

namespace scree::sandpile {

// Tells the observer of a phase, and returns a callback that passes the progress on to it.
engine::ProgressCallback announce(const Options& options, std::string_view phase);

// The fold in which a checkpoint's heights were being toppled.
Fold fold_of(const State::Attempts& attempts, const Fold& stored);

// Stabilises heights that are kept in the fold `stored`, as the result is too, and adds to the top row's
// counts. A checkpoint takes the place of both. The result's `grains` are not counted.
Toppled topple_folded(runtime::Session& session, PartlyToppled& partly, const Fold& stored,
                      State::Attempts& attempts, const Options& options);

}  // namespace scree::sandpile
