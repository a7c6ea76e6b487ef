#pragma once

#include <functional>

#include "scree/geometry/view.hpp"

namespace scree::wave {

// Gets what the probes recorded: a row for each step, in order from `first_step`, and a column for each
// probe. Calls are one at a time, but may come from any thread. Every rank hears all the probes.
using Listener = std::function<void(Index first_step, View<const double> samples)>;

}  // namespace scree::wave
