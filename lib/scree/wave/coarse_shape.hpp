// A sheet's outline in squares of points, whole on every rank, and the fundamental mode that it has.
#pragma once

#include <optional>
#include <vector>

#include "scree/wave/sheet.hpp"

namespace scree::wave {

class CoarseShape {
 public:
  // A value for each square. Every rank must make the same call.
  using Map = std::vector<double>;
  explicit CoarseShape(const Sheet& sheet);

  struct Mode {
    Map heights;        // from 0 to 1; all 0 if no square is wholly on the membrane
    double radius = 0;  // in points, of a disc with the same note
  };
  Mode fundamental() const;
  // 1 on the squares that a raised point's waves may reach.
  Map within_earshot() const;

  Place centre_of(Index square) const;
  Index square_of(Place place) const { return (place.row / side_ + 1) * pitch_ + place.column / side_ + 1; }
  // Of the squares that are wholly on the membrane and have at least that value.
  std::optional<Place> nearest(Place aim, const Map& map, double least) const;

 private:
  bool is_whole(Index square) const { return moving_[square] == side_ * side_; }

  Index side_;
  Index pitch_;  // there is an empty square all round
  std::vector<Index> moving_;
  std::vector<Index> raised_;
};

}  // namespace scree::wave
