// The same sandpile at another scale. The sinks of both grids coincide, whatever their sizes.
#pragma once

#include "scree/sandpile/heights.hpp"

namespace scree::sandpile {

// Twice the spacing, as nearly as the size allows.
Extent halved(Extent cells);

// Averages the heights. The density and the centre of mass are kept, and so is a uniform start.
Heights shrunk(runtime::Session& session, RawView heights, Extent cells);

// The start of the half-size problem. How sand settles depends on the start's fine texture, which averaging
// wipes out, so a start that repeats itself is cropped instead.
Heights coarser_start(runtime::Session& session, RawView start);

// Adds `weight` times `coarse`, interpolated, to a band of `fine`.
void add_enlarged(RawView coarse, double weight, View<double> fine, Rect band);

}  // namespace scree::sandpile
