#include "codelets/sandpile/multigrid.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace scree::sandpile {
namespace {

// A nearer boundary pulls harder.
double extra_pull(Index index, Index points, double last_gap) {
  return index == points - 1 ? 1 / last_gap - 1 : 0;
}

// The weight of a coarse point in the fine point just after it, which may be the last.
double weight_after(Index coarse_index, Index fine_points, double last_gap) {
  const Index index = 2 * coarse_index + 2;
  if (index >= fine_points) return 0;
  return index == fine_points - 1 ? last_gap / (1 + last_gap) : 0.5;
}

class Row {
 public:
  Row(const MultigridLevel& level, Index row)
      : u_(level.u.row(row)),
        load_(level.load.row(row)),
        pitch_(level.u.pitch()),
        last_(level.u.width() - 1),
        diagonal_(4 + extra_pull(row, level.u.height(), level.last_row_gap)),
        last_diagonal_(diagonal_ + extra_pull(last_, last_ + 1, level.last_column_gap)) {}

  void relax(Index first) const {
    const double inverse = 1 / diagonal_;
    Index i = first;
    for (; i < last_; i += 2) u_[i] = inverse * inflow(i);
    if (i == last_) u_[i] = inflow(i) / last_diagonal_;
  }

  double residual(Index i) const { return inflow(i) - (i == last_ ? last_diagonal_ : diagonal_) * u_[i]; }

 private:
  double inflow(Index i) const {
    return load_[i] + (u_[i - 1] + u_[i + 1]) + (u_[i - pitch_] + u_[i + pitch_]);
  }

  double* u_;
  const double* load_;
  Index pitch_;
  Index last_;
  double diagonal_;
  double last_diagonal_;
};

}  // namespace

void relax_row(const MultigridLevel& level, Index row, Index colour) noexcept {
  Row(level, row).relax((row + colour) & 1);
}

void interpolate_row(const MultigridLevel& coarse, const MultigridLevel& fine, Index row) noexcept {
  // An odd row lies on a coarse one; an even row between two, of which either may be the ring.
  const double* upper = coarse.u.row((row + 1) / 2 - 1);
  const double* lower = coarse.u.row(row / 2);
  const double upper_weight =
      row % 2 == 1 ? 0.5 : weight_after(row / 2 - 1, fine.u.height(), fine.last_row_gap);
  const auto blended = [=](Index i) { return upper_weight * upper[i] + 0.5 * lower[i]; };

  double* u = fine.u.row(row);
  const Index points = coarse.u.width();
  for (Index i = 0; i < points; ++i) {
    u[2 * i] += 0.5 * (blended(i - 1) + blended(i));
    u[2 * i + 1] += blended(i);
  }
  if (fine.u.width() % 2 == 1) {
    u[2 * points] += weight_after(points - 1, fine.u.width(), fine.last_column_gap) * blended(points - 1);
  }
}

void restrict_load_row(const MultigridLevel& fine, const MultigridLevel& coarse, Index coarse_row) noexcept {
  const double lower_weight = weight_after(coarse_row, fine.u.height(), fine.last_row_gap);
  const double* upper = fine.load.row(2 * coarse_row);
  const double* middle = fine.load.row(2 * coarse_row + 1);
  const double* lower = lower_weight > 0 ? fine.load.row(2 * coarse_row + 2) : middle;
  const auto gathered = [=](Index i) { return 0.5 * upper[i] + middle[i] + lower_weight * lower[i]; };

  double* load = coarse.load.row(coarse_row);
  const Index last = coarse.u.width() - 1;
  for (Index i = 0; i < last; ++i)
    load[i] = gathered(2 * i + 1) + 0.5 * (gathered(2 * i) + gathered(2 * i + 2));
  const double after = weight_after(last, fine.u.width(), fine.last_column_gap);
  load[last] =
      gathered(2 * last + 1) + 0.5 * gathered(2 * last) + (after > 0 ? after * gathered(2 * last + 2) : 0);
}

// Colour 1 has no residual, which leaves a coarse point its own and its four diagonal neighbours'.
double restrict_residual_row(const MultigridLevel& fine, const MultigridLevel& coarse,
                             Index coarse_row) noexcept {
  const double lower_weight = weight_after(coarse_row, fine.u.height(), fine.last_row_gap);
  const Row upper(fine, 2 * coarse_row);
  const Row middle(fine, 2 * coarse_row + 1);
  const Row lower(fine, 2 * coarse_row + (lower_weight > 0 ? 2 : 0));

  double largest = 0;
  const auto gathered = [&](Index i) {
    const double above = upper.residual(i);
    const double below = lower.residual(i);
    largest = std::max(largest, std::max(std::abs(above), std::abs(below)));
    return 0.5 * above + lower_weight * below;
  };
  double* load = coarse.load.row(coarse_row);
  double before = gathered(0);
  for (Index i = 0; i < coarse.u.width(); ++i) {
    const double weight = weight_after(i, fine.u.width(), fine.last_column_gap);
    const double after = weight > 0 ? gathered(2 * i + 2) : 0;
    const double own = middle.residual(2 * i + 1);
    largest = std::max(largest, std::abs(own));
    load[i] = own + 0.5 * before + weight * after;
    before = after;
  }
  return largest;
}

}  // namespace scree::sandpile
