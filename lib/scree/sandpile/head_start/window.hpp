// Piles on a far larger grid are stabilised in a window round them, which grows until no sand leaves it.
#pragma once

#include "scree/sandpile/stabilise.hpp"

namespace scree::sandpile {

// The width that a pile of so many grains reaches on a background of up to 2, and a little more.
double pile_width(double grains, std::uint64_t background);
// An odd side with room for that width, on which a pile in the centre stays on one cell at the coarser
// levels.
Index side_for_pile(double width);

// By a head start. None if the window would not be much smaller than the grid, or a head start would not pay.
std::optional<Stabilised> stabilise_in_window(runtime::Session& session, const Heights& start,
                                              const Census& census, const Options& options);

}  // namespace scree::sandpile
