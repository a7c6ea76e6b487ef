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

// Coarse heights, interpolated onto a finer grid.
class Enlargement {
 public:
  // Every rank must make it.
  Enlargement(RawView coarse, const engine::DistributedGridOf<double>& fine);

  // Adds `weight` times the heights to a slice of the fine grid.
  void add(double weight, Rect slice) const;

 private:
  // The coarse cells that it takes.
  Rect sources_of(Rect part) const;

  const Extent coarse_;
  const View<double> fine_;
  const engine::Fetched heights_;
};

}  // namespace scree::sandpile
