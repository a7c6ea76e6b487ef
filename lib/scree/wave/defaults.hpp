// Where a sheet is set going and heard, if the user does not say. Every rank must make the same calls.
#pragma once

#include "scree/wave/sheet.hpp"

namespace scree::wave {

// Off every line of symmetry, so that no low mode of a rectangle or a disc is silent there.
Place usual_probe(const Sheet& sheet);

// Raises the standard block, or strikes a shape whose fundamental the block would miss. Returns a probe that
// hears the fundamental: the usual one, if it does.
Place start_by_default(Sheet& sheet, runtime::Session* session = nullptr);

// Strikes a plate where all its low modes sound. Returns a probe that hears them.
Place strike_by_default(Sheet& sheet);

// The usual probe, unless it is on a piece of the membrane that is at rest for good.
Place probe_within_earshot(const Sheet& sheet);

}  // namespace scree::wave
