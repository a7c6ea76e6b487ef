// A start that is its own mirror image stays so, and only a half or a quarter of it need be toppled.
#pragma once

#include "scree/sandpile/head_start/apply_guess.hpp"
#include "scree/sandpile/stabilise.hpp"

namespace scree::sandpile {

// The part of `start`, from its top left corner, of which the rest is a mirror image. All of it if it has no
// symmetry, or folding would not pay with these settings.
Extent part_to_keep(RawView start, const Settings& settings, const runtime::Ranks& ranks = {},
                    const Domain& domain = {});

// The same for one level of a head start, which may be resumed from a checkpoint that kept `saved`. That is
// empty otherwise.
Extent part_to_topple(const runtime::Session& session, RawView start, const Options& options, Extent saved);

// Overwrites the rest with the mirror images of that part.
void unfold(RawView cells, Extent kept, const runtime::Ranks& ranks = {});

// Stabilises heights that have that symmetry, and adds to the top row's counts.
Toppled topple_folded(runtime::Session& session, PartlyToppled& partly, Extent kept, Settings settings,
                      const engine::ProgressCallback& progress, const engine::Hooks& hooks = {},
                      const Domain& domain = {});

}  // namespace scree::sandpile
