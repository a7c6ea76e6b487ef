// The same sandpile at another scale. The sinks of both grids coincide, whatever their sizes.
#pragma once

#include <optional>

#include "codelets/sandpile/fold.hpp"
#include "scree/sandpile/heights.hpp"

namespace scree::sandpile {

// Where a fine cell lies among the coarse ones: `fraction` of the way from `before` to the next.
// -1 and the number of coarse cells are the sinks.
struct Position {
  Index before;
  double fraction;
};
Position position_of(Index index, Index fine, Index coarse);

// Twice the spacing, as nearly as the size allows.
Extent halved(Extent cells);

// Rounds up or down by a sequence of low discrepancy, so that a small patch keeps its sand. Each cell is
// rounded on its own, and so the same on any ranks, which a checkpoint from a coarse level relies on.
std::uint64_t dithered(double mean, Index row, Index column);

// Tall piles on low ground are no texture.
bool has_peaks(RawView start, const Census& census);

// Makes small copies of a start. How sand settles depends on the start's fine texture, which averaging wipes
// out. So a start that repeats itself, or is the same noise all over, is cropped. Any other is averaged,
// which keeps its density and its centre of mass.
class Shrinker {
 public:
  Shrinker(runtime::Session& session, RawView start, const Census& census);

  // The size of the next copy: `halved`, or up to a period more.
  Extent smaller(Extent cells) const;
  // `heights` is the kept part of the start, or a copy from here. The copy is in the same symmetries, and
  // like the start it is filled below its diagonal.
  Heights shrink(RawView heights, const Fold& fold) const;

 private:
  bool crops(Extent cells) const;

  runtime::Session& session_;
  std::optional<Extent> period_;  // 1x1 for noise
};

// A rougher copy for the same purpose, in a single quick pass.
struct Thumbnail {
  Heights heights;
  bool cropped = false;
};
Thumbnail thumbnail(runtime::Session& session, RawView start, const Census& census);

}  // namespace scree::sandpile
