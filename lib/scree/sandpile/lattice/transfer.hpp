// Moves values between two grids of one shape and different sizes, by linear interpolation along each axis.
// Their open sides coincide.
#pragma once

#include "scree/sandpile/lattice/field.hpp"

namespace scree::sandpile::lattice {

// How many of the fine cells' spacings make one of the coarse.
double spacing_ratio(LatticeAxis fine, LatticeAxis coarse);

// A fine cell lies `past` of the way from the coarse cell `before`, which may be -1, to the next.
struct Between {
  Index before;
  double past;
};
Between place_among(Index index, LatticeAxis fine, LatticeAxis coarse);

class Transfer {
 public:
  enum class Kind {
    interpolate,  // from the coarse grid to the fine, with zeros beyond open sides
    restrict,     // the transpose of that, which keeps the sum
    enlarge,      // as `interpolate`, but a constant stays one up to the sides
    average,      // as `restrict`, but a constant stays one
  };

  Transfer(Kind kind, const LatticeGraph& fine, const LatticeGraph& coarse);

  // Calls `take(row, values)` for this rank's rows of `target`, on all workers. The source holds floats or
  // doubles, as `Value` is, or else unsigned heights.
  template <class Value>
  void run(runtime::Session& session, const engine::DistributedView& source, bool holds_heights,
           const engine::DistributedView& target,
           const std::function<void(Index row, std::span<const Value>)>& take) const;

 private:
  // For each cell of the target along one axis, `count` sources and their weights.
  struct Taps {
    Index count = 0;
    std::vector<std::int32_t> sources;
    std::vector<float> weights;
  };

  static Taps taps_of(Kind kind, LatticeAxis fine, LatticeAxis coarse);
  engine::FetchedRows::Range rows_for(Rect block) const;

  LatticeGraph from_;
  LatticeGraph to_;
  Taps x_, y_, z_;
};

}  // namespace scree::sandpile::lattice
