// The density that coarser results lead a level to expect. The sinks of all the grids coincide.
#pragma once

#include "codelets/sandpile/fold.hpp"
#include "scree/sandpile/domain.hpp"
#include "scree/sandpile/heights.hpp"

namespace scree::sandpile {

using Density = engine::DistributedGridOf<std::int16_t>;  // in `kDensityUnits`

struct CoarseResult {
  Fold fold;
  RawView heights;  // stable, in the kept part. Its cells below the diagonal get filled in
  double weight = 1;
};

// The mean height of a recurrent configuration that is picked at random, far from the sink.
inline constexpr double kTypicalDensity = 17.0 / 8;

// Whether the result has as much sand as such a one. Its departures from that density are then chance, which
// a finer level would not repeat.
bool is_typical(runtime::Session& session, const CoarseResult& result, const Domain& domain);

// The weighted sum of the results, each interpolated. It must stay within 8 grains.
Density expected_density(runtime::Session& session, const Fold& fold, std::span<const CoarseResult> results);

}  // namespace scree::sandpile
