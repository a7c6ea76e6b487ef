// The density that coarser results lead a level to expect. The sinks of all the grids coincide.
#pragma once

#include "codelets/sandpile/fold.hpp"
#include "scree/sandpile/heights.hpp"

namespace scree::sandpile {

using Density = engine::DistributedGridOf<std::int16_t>;  // in `kDensityUnits`

struct CoarseResult {
  Fold fold;
  RawView heights;  // stable, in the kept part. Its cells below the diagonal get filled in
  double weight = 1;
};

// The weighted sum of the results, each interpolated. It must stay within 8 grains.
Density expected_density(runtime::Session& session, const Fold& fold, std::span<const CoarseResult> results);

}  // namespace scree::sandpile
