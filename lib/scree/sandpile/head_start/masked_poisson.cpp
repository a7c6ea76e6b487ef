#include "scree/sandpile/head_start/masked_poisson.hpp"

#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "codelets/sandpile/masked_multigrid.hpp"
#include "scree/engine/spread.hpp"
#include "scree/runtime/bands.hpp"

namespace scree::sandpile {
namespace {

// The cycle only approximates the coarse problems, which is why it needs conjugate gradients round it.
class MaskedCycle {
 public:
  MaskedCycle(runtime::Session& session, const Domain& domain, View<double> load) : session_(session) {
    add_level(load);
    const Sinks sinks = domain.sinks(load.bounds());
    runtime::for_each_band_of(session, "masked_gain", rows_to_sweep(finest()), [&](Rect band) {
      for (Index row = band.top; row < band.bottom; ++row) {
        float* gain = finest().gain.row(row);
        sinks.for_each_live_run(
            row, [&](Index left, Index right) { std::fill(gain + left, gain + right, 0.25F); });
      }
    });
    for (Extent extent = load.extent(); std::min(extent.width, extent.height) > 1;) {
      extent = {extent.width / 2, extent.height / 2};
      add_level(loads_.emplace_back(extent).view());
      runtime::for_each_band(session, "masked_coarsen", extent, [this](Rect band) {
        for (Index row = band.top; row < band.bottom; ++row)
          coarsen_gain_row(levels_[levels_.size() - 2], levels_.back(), row);
      });
      engine::fetch_margin(session.ranks(), levels_.back().gain, kReach);
    }
  }

  const MaskedLevel& finest() const { return levels_.front(); }

  // Sets the level's u from its load, on this rank's rows and the one beside them.
  void run(std::size_t index = 0) {
    const MaskedLevel& level = levels_[index];
    const MaskedLevel* coarse = index + 1 < levels_.size() ? &levels_[index + 1] : nullptr;
    const Rect restricted = coarse != nullptr ? session_.ranks().own_rows(coarse->u.extent()) : Rect{};
    const auto relax = [&level](Index colour) {
      return [&level, colour](Index row) { relax_masked_row(level, row, colour); };
    };
    engine::fetch_margin(session_.ranks(), level.load, kReach);
    const std::array<runtime::Stage, 3> down{[&](Index row) { start_masked_row(level, row); }, relax(1),
                                             [&](Index row) {
                                               if (row % 2 == 1 && restricted.contains(row / 2, 0))
                                                 restrict_masked_row(level, *coarse, row / 2);
                                             }};
    runtime::for_each_row_in_stages_of(session_, "masked_down", rows_to_sweep(level), down);
    if (coarse != nullptr) {
      run(index + 1);
      engine::fetch_margin(session_.ranks(), coarse->u, kReach);
    }
    const std::array<runtime::Stage, 3> up{[&](Index row) {
                                             if (coarse != nullptr)
                                               interpolate_masked_row(*coarse, level, row);
                                           },
                                           relax(1), relax(0)};
    runtime::for_each_row_in_stages_of(session_, "masked_up", rows_to_sweep(level), up);
  }

 private:
  // A rank sweeps this many rows beyond its own, so that the errors from where it stops don't reach them.
  static constexpr Index kReach = 8;

  void add_level(View<double> load) {
    const Rect ringed = load.bounds().grown(1);
    levels_.push_back(
        {fields_.emplace_back(load.extent()).view(), load,
         gains_.emplace_back(ringed.extent()).view().window(load.bounds().relative_to(ringed))});
  }

  Rect rows_to_sweep(const MaskedLevel& level) const {
    return engine::rows_near(session_.ranks().bands(level.u.extent()), session_.ranks().rank(), kReach);
  }

  runtime::Session& session_;
  std::vector<Field> fields_;
  std::vector<Grid<double>> loads_;
  std::vector<Grid<float>> gains_;
  std::vector<MaskedLevel> levels_;  // finest first
};

struct RowTotals {
  double sum = 0;
  double largest = 0;

  RowTotals& operator+=(const RowTotals& other) {
    sum += other.sum;
    largest = std::max(largest, other.largest);
    return *this;
  }
};

// Calls `action(row, left, right)` on the live runs of this rank's rows, and joins all ranks' returns.
template <class Action>
RowTotals over_live_runs(runtime::Session& session, const std::string& name, const Sinks& sinks, Extent cells,
                         const Action& action) {
  std::vector<RowTotals> rows(cells.height);
  runtime::for_each_band(session, name, cells, [&](Rect band) {
    for (Index row = band.top; row < band.bottom; ++row)
      sinks.for_each_live_run(row, [&](Index left, Index right) { rows[row] += action(row, left, right); });
  });
  RowTotals total;
  for (const RowTotals& row : rows) total += row;
  return session.ranks().sum(total);
}

double outflow(const double* u, Index pitch) { return 4 * u[0] - (u[-1] + u[1]) - (u[-pitch] + u[pitch]); }

}  // namespace

Field solve_poisson_on(runtime::Session& session, const Domain& domain, View<double> load, double tolerance) {
  if (domain.is_rectangle()) return solve_poisson(session, load, tolerance);
  const Extent cells = load.extent();
  const auto pass = [&, sinks = domain.sinks(load.bounds())](const std::string& name, const auto& action) {
    return over_live_runs(session, name, sinks, cells, action);
  };
  MaskedCycle cycle(session, domain, load);
  Field solution(cells);
  const Field search(cells);
  const View<double> residual = load;
  const View<double> error = cycle.finest().u;  // as the cycle estimates it
  const View<double> direction = search.view();

  // Callers check the result, so a domain that defeats the cycle costs only time.
  constexpr Index kMostIterations = 200;
  constexpr double kPrecision = 1e-13;
  double last_product = HUGE_VAL;
  for (Index iteration = 1;; ++iteration) {
    cycle.run();
    const RowTotals estimate = pass("masked_estimate", [&](Index row, Index left, Index right) {
      RowTotals totals;
      for (Index i = left; i < right; ++i)
        totals += {residual.row(row)[i] * error.row(row)[i], std::abs(error.row(row)[i])};
      return totals;
    });
    if (estimate.sum <= 0) return solution;
    if (iteration == 1) tolerance = std::max(tolerance, kPrecision * estimate.largest);

    const double kept_share = estimate.sum / std::exchange(last_product, estimate.sum);
    pass("masked_turn", [&, kept_share](Index row, Index left, Index right) {
      std::transform(error.row(row) + left, error.row(row) + right, direction.row(row) + left,
                     direction.row(row) + left,
                     [=](double fresh, double old) { return fresh + kept_share * old; });
      return RowTotals{};
    });
    engine::fetch_margin(session.ranks(), direction, 1);
    const RowTotals curvature = pass("masked_curvature", [&](Index row, Index left, Index right) {
      RowTotals totals;
      const double* along = direction.row(row);
      for (Index i = left; i < right; ++i)
        totals += {along[i] * outflow(along + i, direction.pitch()), std::abs(along[i])};
      return totals;
    });
    const double step = estimate.sum / curvature.sum;
    pass("masked_step", [&, step](Index row, Index left, Index right) {
      const double* along = direction.row(row);
      double* u = solution.view().row(row);
      double* left_over = residual.row(row);
      for (Index i = left; i < right; ++i) u[i] += step * along[i];
      for (Index i = left; i < right; ++i) left_over[i] -= step * outflow(along + i, direction.pitch());
      return RowTotals{};
    });
    // What a step leaves is usually less than a quarter of it.
    if (std::max(estimate.largest, step * curvature.largest) < 4 * tolerance || iteration == kMostIterations)
      return solution;
  }
}

}  // namespace scree::sandpile
