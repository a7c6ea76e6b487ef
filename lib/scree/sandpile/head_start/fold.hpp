// A start that is its own mirror image stays so, and only a half or a quarter of it need be toppled.
#pragma once

#include "scree/sandpile/head_start/apply_guess.hpp"
#include "scree/sandpile/stabilise.hpp"

namespace scree::sandpile {

// The part of `start`, from its top left corner, of which the rest is a mirror image. All of it if it has no
// symmetry, or folding would not pay with these settings.
Extent part_to_keep(RawView start, const Settings& settings, const runtime::Ranks& ranks = {},
                    const Domain& domain = {});

// Overwrites the rest with the mirror images of that part.
void unfold(RawView cells, Extent kept, const runtime::Ranks& ranks = {});

// Stabilises heights that have that symmetry, and adds to the top row's counts.
Toppled topple_folded(runtime::Session& session, PartlyToppled& partly, Extent kept, Settings settings,
                      const engine::Observer& observer, const engine::Watch& watch = {},
                      const Domain& domain = {});

// What to topple of one level's start, which a checkpoint remembers.
class Fold {
 public:
  Fold(const runtime::Session& session, RawView start, const Options& options);
  Fold(const Fold&) = delete;
  Fold& operator=(const Fold&) = delete;

  Extent kept() const { return kept_; }
  // As `topple_folded`, even if all is kept.
  Toppled topple(runtime::Session& session, PartlyToppled& partly, const engine::Observer& observer,
                 const Options& options) const;

 private:
  Extent kept_;
  std::vector<engine::Kept> saved_;
};

}  // namespace scree::sandpile
