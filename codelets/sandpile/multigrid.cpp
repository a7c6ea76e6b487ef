#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/sandpile/multigrid.cpp"
#include "codelets/sandpile/multigrid.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>

HWY_BEFORE_NAMESPACE();
namespace scree::sandpile::HWY_NAMESPACE {
namespace {

// Rows are taken in runs that stay in the first-level cache.
constexpr Index kResidualRun = 512;
using Residuals = std::array<double, kResidualRun + 8>;

// A point's weight, and its two neighbours' along an axis.
struct Weights {
  double before, own, after;
};

// The stretch of the axis that the last point before a mirror stands for.
double last_width(const MultigridAxis& axis) { return 0.5 + axis.gap; }

// Of the second difference. A nearer boundary pulls harder.
Weights pulls_on(const MultigridAxis& axis, Index point) {
  const double has_before = point > 0 ? 1 : 0;
  if (point + 1 < axis.points) return {has_before, 2, 1};
  return axis.mirror ? Weights{has_before / last_width(axis), 1 / last_width(axis), 0}
                     : Weights{has_before, 1 + 1 / axis.gap, 0};
}

// The weight of the last coarse point in a fine point that lies after it.
double trailing_weight(const MultigridAxis& fine) { return fine.mirror ? 1 : fine.gap / (1 + fine.gap); }

// Of the fine points round a coarse one, in its load.
Weights shares_in(const MultigridAxis& fine, Index coarse_point) {
  if (coarse_point + 1 < fine.points / 2) return {0.5, 1, 0.5};
  const bool trails = fine.points % 2 == 1;
  if (!fine.mirror) return {0.5, 1, trails ? trailing_weight(fine) : 0};
  const double width = last_width(fine.halved());
  return {0.5 / width, (trails ? 1 : last_width(fine)) / width, trails ? last_width(fine) / width : 0};
}

// The two coarse points that a fine one is interpolated from.
struct Source {
  Index point;
  double weight;
};
std::array<Source, 2> sources_of(const MultigridAxis& fine, Index point) {
  if (point == 0) return {{{0, 0}, {0, 0.5}}};
  if (point / 2 == fine.points / 2) return {{{point / 2 - 1, trailing_weight(fine)}, {point / 2 - 1, 0}}};
  return {{{(point - 1) / 2, 0.5}, {point / 2, 0.5}}};
}

template <class Real>
double value_at(const MultigridLevel& level, Index row, Index column) {
  if (level.diagonal && column < row) std::swap(row, column);
  return level.u.as<Real>().row(row)[column];
}

void fill_sand_load(const SandLoad& load, Rect cells, double* HWY_RESTRICT values) {
  const Index count = cells.width();
  const double sign = load.sign;
  const double fill = load.fill;
  if (load.sand.bounds().empty()) {
    std::fill_n(values, count, fill);
  } else {
    visit_unsigned(load.sand, [&]<class Cell>(View<Cell> typed) HWY_ATTR {
      using Signed = std::conditional_t<sizeof(Cell) < 4, std::int32_t, std::int64_t>;
      const Cell* sand = typed.row(cells.top) + cells.left;
      for (Index i = 0; i < count; ++i)
        values[i] = sign * static_cast<double>(static_cast<Signed>(sand[i])) + fill;
    });
  }
  if (load.density.bounds().empty()) return;
  const std::int16_t* density = load.density.row(cells.top) + cells.left;
  for (Index i = 0; i < count; ++i) values[i] -= density[i] * (1 / kDensityUnits);
}

template <class Real>
void fill_load(const MultigridLevel& level, Rect cells, double* HWY_RESTRICT values) {
  if constexpr (std::is_same_v<Real, double>) {
    fill_sand_load(level.sand, cells, values);
  } else {
    const float* load = level.load.row(cells.top) + cells.left;
    for (Index i = 0, count = cells.width(); i < count; ++i) values[i] = load[i];
  }
}

// For any point, the ends of its row included.
template <class Real>
double inflow_at(const MultigridLevel& level, Index row, Index column) {
  const Weights down = pulls_on(level.rows, row);
  const Weights along = pulls_on(level.columns, column);
  const auto term = [&](double weight, Index its_row, Index its_column) {
    return weight == 0 ? 0 : weight * value_at<Real>(level, its_row, its_column);
  };
  return term(down.before, row - 1, column) + term(down.after, row + 1, column) +
         term(along.before, row, column - 1) + term(along.after, row, column + 1) -
         term(down.own + along.own, row, column);
}

template <class Real>
void fill_residuals(const MultigridLevel& level, Rect cells, double* HWY_RESTRICT values) {
  fill_load<Real>(level, cells, values);
  const Index row = cells.top;
  Index first = 0;
  Index end = cells.width();
  if (cells.left == 0 || (level.diagonal && cells.left == row))
    values[first++] += inflow_at<Real>(level, row, cells.left);
  if (cells.right == level.columns.points && first < end)
    values[--end] += inflow_at<Real>(level, row, cells.right - 1);

  const auto [before, own, after] = pulls_on(level.rows, row);
  const Real* u = level.u.as<Real>().row(row) + cells.left;
  const Real* above = before == 0 ? u : u - level.u.pitch();
  const Real* below = after == 0 ? u : u + level.u.pitch();
  for (Index i = first; i < end; ++i)
    values[i] += (before * above[i] + after * below[i]) + (double{u[i - 1]} + u[i + 1]) - (own + 2) * u[i];
}

template <class Real>
void relax(const MultigridLevel& level, Rect cells, Index colour) {
  static constexpr auto kEveryOther = [] {
    Residuals ones{};
    for (std::size_t i = 0; i < ones.size(); i += 2) ones[i] = 1;
    return ones;
  }();
  const double own = pulls_on(level.rows, cells.top).own;
  const double inverse = 1 / (own + 2);
  const double* is_due = &kEveryOther[(cells.top + cells.left + colour) & 1];
  HWY_ALIGN Residuals residuals;
  for (Index left = cells.left; left < cells.right; left += kResidualRun) {
    const Index count = std::min(kResidualRun, cells.right - left);
    fill_residuals<Real>(level, {left, cells.top, left + count, cells.bottom}, residuals.data());
    residuals[count - 1] *= (own + 2) / (own + pulls_on(level.columns, left + count - 1).own);
    Real* HWY_RESTRICT u = level.u.as<Real>().row(cells.top) + left;
    for (Index i = 0; i < count; ++i) u[i] = static_cast<Real>(u[i] + inverse * is_due[i] * residuals[i]);
  }
}

template <class Real>
void interpolate(const MultigridLevel& coarse, const MultigridLevel& fine, Rect cells) {
  const std::array<Source, 2> rows = sources_of(fine.rows, cells.top);
  Real* HWY_RESTRICT u = fine.u.as<Real>().row(cells.top);
  const auto add_at = [&](Index column) {
    double sum = 0;
    for (const Source down : rows) {
      for (const Source along : sources_of(fine.columns, column))
        sum += down.weight * along.weight * value_at<float>(coarse, down.point, along.point);
    }
    u[column] += static_cast<Real>(sum);
  };
  if (cells.left % 2 == 0) add_at(cells.left);

  const float* upper = coarse.u.as<float>().row(rows[0].point);
  const float* lower = coarse.u.as<float>().row(rows[1].point);
  const auto upper_weight = static_cast<Real>(rows[0].weight);
  const auto lower_weight = static_cast<Real>(rows[1].weight);
  const Index first = cells.left / 2;
  const Index end = std::max(first, std::min((cells.right - 1) / 2, coarse.columns.points - 1));
  for (Index i = first; i < end; ++i) {
    const Real here = upper_weight * upper[i] + lower_weight * lower[i];
    const Real next = upper_weight * upper[i + 1] + lower_weight * lower[i + 1];
    u[2 * i + 1] += here;
    u[2 * i + 2] += (here + next) / 2;
  }
  for (Index column = 2 * end + 1; column < cells.right; ++column) add_at(column);
}

// At most half a run of coarse cells. Returns the bits of the largest residual, which order as it does.
template <class Real>
std::int64_t restrict_run(const MultigridLevel& fine, bool u_is_zero, View<float> coarse_load, Rect cells) {
  const Index left = 2 * cells.left;
  const Index count = 2 * cells.width() + 1;
  const Index right = std::min(left + count, fine.columns.points);
  HWY_ALIGN std::array<Residuals, 3> rows;
  for (Index i = 0; i < 3; ++i) {
    const Index row = 2 * cells.top + i;
    const Rect part{fine.diagonal ? std::max(left, row) : left, row, right, row + 1};
    const bool exists = row < fine.rows.points;
    std::fill(&rows[i][exists ? right - left : 0], &rows[i][count], 0);
    if (exists) (u_is_zero ? fill_load<Real> : fill_residuals<Real>)(fine, part, &rows[i][part.left - left]);
  }
  auto& [upper, middle, lower] = rows;
  if (fine.diagonal && cells.left == cells.top) {
    middle[0] = upper[1];
    lower[0] = upper[2];
    lower[1] = middle[2];
  }

  const auto [before, own, after] = shares_in(fine.rows, cells.top);
  std::int64_t largest = 0;
  for (Index i = 0; i < count; ++i) {
    largest = std::max(largest, std::max(std::bit_cast<std::int64_t>(upper[i]) & INT64_MAX,
                                         std::bit_cast<std::int64_t>(middle[i]) & INT64_MAX));
    middle[i] = before * upper[i] + own * middle[i] + after * lower[i];
  }
  float* HWY_RESTRICT load = coarse_load.row(cells.top) + cells.left;
  const Index last = cells.width() - 1;
  for (Index i = 0; i < last; ++i)
    load[i] = static_cast<float>(middle[2 * i + 1] + 0.5 * (middle[2 * i] + middle[2 * i + 2]));
  const Weights along = shares_in(fine.columns, cells.right - 1);
  load[last] = static_cast<float>(along.before * middle[2 * last] + along.own * middle[2 * last + 1] +
                                  along.after * middle[2 * last + 2]);
  return largest;
}

bool is_finest(const MultigridLevel& level) { return level.u.cell_bytes() == sizeof(double); }

}  // namespace

void sand_load_row(const SandLoad& load, Rect cells, double* values) { fill_sand_load(load, cells, values); }

void relax_row(const MultigridLevel& level, Rect cells, Index colour) {
  (is_finest(level) ? relax<double> : relax<float>)(level, cells, colour);
}

void interpolate_row(const MultigridLevel& coarse, const MultigridLevel& fine, Rect cells) {
  if (!cells.empty()) (is_finest(fine) ? interpolate<double> : interpolate<float>)(coarse, fine, cells);
}

double restrict_row(const MultigridLevel& fine, bool u_is_zero, View<float> coarse_load, Rect cells) {
  const auto run = is_finest(fine) ? restrict_run<double> : restrict_run<float>;
  std::int64_t largest = 0;
  for (Index left = cells.left; left < cells.right; left += kResidualRun / 2) {
    const Rect part{left, cells.top, std::min(left + kResidualRun / 2, cells.right), cells.bottom};
    largest = std::max(largest, run(fine, u_is_zero, coarse_load, part));
  }
  return std::bit_cast<double>(largest);
}

}  // namespace scree::sandpile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree::sandpile {

HWY_EXPORT(sand_load_row);
HWY_EXPORT(relax_row);
HWY_EXPORT(interpolate_row);
HWY_EXPORT(restrict_row);

void sand_load_row(const SandLoad& load, Rect cells, double* values) noexcept {
  HWY_DYNAMIC_DISPATCH(sand_load_row)(load, cells, values);
}

void relax_row(const MultigridLevel& level, Rect cells, Index colour) noexcept {
  HWY_DYNAMIC_DISPATCH(relax_row)(level, cells, colour);
}

void interpolate_row(const MultigridLevel& coarse, const MultigridLevel& fine, Rect cells) noexcept {
  HWY_DYNAMIC_DISPATCH(interpolate_row)(coarse, fine, cells);
}

double restrict_row(const MultigridLevel& fine, bool u_is_zero, View<float> coarse_load,
                    Rect cells) noexcept {
  return HWY_DYNAMIC_DISPATCH(restrict_row)(fine, u_is_zero, coarse_load, cells);
}

}  // namespace scree::sandpile
#endif
