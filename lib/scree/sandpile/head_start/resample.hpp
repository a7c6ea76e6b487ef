// The same sandpile at another scale. The sinks of both grids coincide, whatever their sizes.
#pragma once

#include <optional>

#include "scree/sandpile/heights.hpp"

namespace scree::sandpile {

// Twice the spacing, as nearly as the size allows.
Extent halved(Extent cells);

// Makes small copies of a start. How sand settles depends on the start's fine texture, which averaging wipes
// out. So a start that repeats itself, or is the same noise all over, is cropped. Any other is averaged,
// which keeps its density and its centre of mass.
class Shrinker {
 public:
  Shrinker(runtime::Session& session, RawView start, const Census& census);

  // `heights` is the start or a copy from here. A cropped copy may be up to a period larger than `cells`.
  Heights shrink(RawView heights, Extent cells) const;

 private:
  runtime::Session& session_;
  std::optional<Extent> period_;  // 1x1 for noise
};

// A rougher copy for the same purpose, in a single quick pass.
struct Thumbnail {
  Heights heights;
  bool cropped = false;
};
Thumbnail thumbnail(runtime::Session& session, RawView start, const Census& census);

// Between two scales, a rank's rows depend on its own at the other, and on this many more each way.
inline constexpr Index kResampleReach = 8;

// Adds `weight` times `coarse`, interpolated, to a band of `fine`.
void add_enlarged(RawView coarse, double weight, View<double> fine, Rect band);

}  // namespace scree::sandpile
