#include "scree/wave/coarse_shape.hpp"

#include <cmath>
#include <numeric>

namespace scree::wave {
namespace {

using Map = CoarseShape::Map;

template <class Action>
void for_each_moving(const Sheet& sheet, const Action& action) {
  const View<Point> points = sheet.points();
  sheet.for_each_point(points.bounds().grown(-1), [&](Place place) {
    if (!points(place.row, place.column).clamped()) action(place);
  });
}

// Small sheets keep every point. Larger ones keep a few squares across the shape, while memory allows.
Index side_of_squares(const Sheet& sheet) {
  const auto side_for = [&](double squares) {
    return static_cast<Index>(
        std::ceil(std::sqrt(static_cast<double>(sheet.points().extent().cells()) / squares)));
  };
  const Index shorter = std::min(sheet.intervals().width, sheet.intervals().height);
  if (sheet.outline() == Outline::disc) return divide_up(shorter, 48);
  Index area = 0;
  Index runs = 0;
  const View<Point> points = sheet.points();
  sheet.grid().fill_ghosts(1);
  for_each_moving(sheet, [&](Place place) {
    ++area;
    runs += place.column == 1 || points(place.row, place.column - 1).clamped() ? 1 : 0;
  });
  const Index breadth =
      std::min(shorter, sheet.ranks().sum(area) / std::max<Index>(1, sheet.ranks().sum(runs)));
  return std::max(side_for(0x1p22), std::min(side_for(0x1p17), breadth / 8));
}

double dot(const Map& one, const Map& other) {
  return std::inner_product(one.begin(), one.end(), other.begin(), 0.0);
}

}  // namespace

CoarseShape::CoarseShape(const Sheet& sheet)
    : side_(side_of_squares(sheet)),
      pitch_(sheet.intervals().width / side_ + 3),
      moving_(pitch_ * (sheet.intervals().height / side_ + 3)),
      raised_(moving_.size()) {
  // A division for each point would take longer than all the rest.
  std::vector<Index> down(sheet.intervals().height);
  std::vector<Index> across(sheet.intervals().width);
  for (Index row = 0; row < std::ssize(down); ++row) down[row] = square_of({row, 0});
  for (Index column = 0; column < std::ssize(across); ++column) across[column] = column / side_;
  for_each_moving(sheet, [&](Place place) {
    const Index square = down[place.row] + across[place.column];
    ++moving_[square];
    if (sheet.points()(place.row, place.column).now != 0) ++raised_[square];
  });
  for (auto* counts : {&moving_, &raised_}) sheet.ranks().reduce(std::span(*counts), runtime::Reduction::sum);
}

Place CoarseShape::centre_of(Index square) const {
  return {(square / pitch_ - 1) * side_ + side_ / 2, (square % pitch_ - 1) * side_ + side_ / 2};
}

// Chebyshev iteration on the Laplacian A, whose eigenvalues lie in (0, 8). Each round damps all those above
// 1.5 times the Rayleigh quotient.
CoarseShape::Mode CoarseShape::fundamental() const {
  constexpr double kTolerance = 1e-3;
  constexpr double kMostUpdates = 0x1p31;
  const Index count = std::ssize(moving_);
  Map whole(count);
  for (Index square = 0; square < count; ++square) whole[square] = is_whole(square) ? 1 : 0;
  if (dot(whole, whole) == 0) return {whole};

  Map now = whole;
  Map other(count);
  // other = scale (shift - A) now - memory other
  const auto step = [&](double scale, double shift, double memory) {
    for (Index i = pitch_; i < count - pitch_; ++i) {
      const double neighbours = now[i - 1] + now[i + 1] + now[i - pitch_] + now[i + pitch_];
      other[i] = whole[i] * scale * ((shift - 4) * now[i] + neighbours) - memory * other[i];
    }
  };
  for (double updates = 0;;) {
    const double tallest = *std::max_element(now.begin(), now.end());
    for (double& height : now) height /= tallest;
    step(-1, 0, 0);
    const double quotient = dot(now, other) / dot(now, now);
    const double spread = dot(other, other) / dot(now, now) / (quotient * quotient) - 1;
    if (spread < kTolerance * kTolerance || updates > kMostUpdates) {
      constexpr double kFirstBesselZero = 2.405;
      return {now, static_cast<double>(side_) * kFirstBesselZero / std::sqrt(quotient)};
    }
    const double lowest_damped = std::min(1.5 * quotient, 4 + quotient / 2);
    const auto degree = static_cast<Index>(12 / std::sqrt(quotient));
    for (Index order = 0; order < degree; ++order) {
      step((order == 0 ? 2 : 4) / (8 - lowest_damped), 4 + lowest_damped / 2, order == 0 ? 0 : 1);
      now.swap(other);
    }
    updates += static_cast<double>(degree * count);
  }
}

Map CoarseShape::within_earshot() const {
  Map reached(moving_.size());
  std::vector<Index> front;
  const auto reach = [&](Index square) {
    if (moving_[square] == 0 || reached[square] != 0) return;
    reached[square] = 1;
    front.push_back(square);
  };
  for (Index square = 0; square < std::ssize(raised_); ++square) {
    if (raised_[square] > 0) reach(square);
  }
  while (!front.empty()) {
    const Index square = front.back();
    front.pop_back();
    for (const Index next : {square - 1, square + 1, square - pitch_, square + pitch_}) reach(next);
  }
  return reached;
}

std::optional<Place> CoarseShape::nearest(Place aim, const Map& map, double least) const {
  const auto distance = [&](Place place) {
    return std::pow(place.row - aim.row, 2) + std::pow(place.column - aim.column, 2);
  };
  std::optional<Place> best;
  for (Index square = 0; square < std::ssize(map); ++square) {
    if (is_whole(square) && map[square] >= least && (!best || distance(centre_of(square)) < distance(*best)))
      best = centre_of(square);
  }
  return best;
}

}  // namespace scree::wave
