// The levels of a head start: one problem, again and again at half the size.
#pragma once

#include <vector>

#include "scree/sandpile/stabilise.hpp"

namespace scree::sandpile {

// Up to this side, plain toppling is over before a guess could be made.
inline constexpr Index kCoarsestSide = 64;

struct Level {
  Extent cells;
  Domain domain = {};
  RawView start = {};
  Heights storage = {};  // of a coarse start
};

// Coarsest first; at least two. The last refers to `start`.
std::vector<Level> hierarchy_of(runtime::Session& session, RawView start, const Census& census,
                                const Domain& domain);
// The same for a rectangle, with no starts.
std::vector<Level> hierarchy_of(Extent cells);

// For the work on one level, counted from 1: it has its own domain, the observer hears which it is, and only
// the last is shown.
Options options_at(Index level, const std::vector<Level>& hierarchy, const Options& options);

// Refuses the user's tiles before the coarser levels are solved with them. Throws InputError.
void check_room_for_finest_tiles(const runtime::Session& session, Extent cells, const Options& options);

}  // namespace scree::sandpile
