#include "scree/sandpile/head_start/masked_poisson.hpp"

#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "codelets/sandpile/masked_multigrid.hpp"
#include "scree/runtime/slices.hpp"

namespace scree::sandpile {
namespace {

// The cells that a rank sweeps in a pass: its block, and so many ghosts that the errors from where it stops
// don't reach the block. It starts on an even column, and ends on one or with the grid.
Rect swept_cells(const engine::DistributedView& level, Index ghosts) {
  const auto [left, top, right, bottom] = level.with_ghosts(ghosts);
  return {left - left % 2, top, std::min(right + right % 2, level.extent().width), bottom};
}

// Those columns, as a level of their own.
MaskedLevel masked_columns(const MaskedLevel& level, Index left, Index right) {
  const Rect columns = Rect{left, 0, right, level.u.height()}.clipped(level.u.bounds());
  return {level.u.window(columns), level.load.window(columns), level.gain.window(columns)};
}

// The cycle only approximates the coarse problems, which is why it needs conjugate gradients round it.
class MaskedCycle {
 public:
  MaskedCycle(runtime::Session& session, const Domain& domain, const engine::DistributedView& load)
      : session_(session), layout_{load.ranks(), load.rank_grid()} {
    add_level(load);
    runtime::for_each_slice(session, "masked_gain", swept_cells(load, kGhosts), [&](Rect slice) {
      const Sinks sinks = domain.sinks(slice);
      for (Index row = 0; row < slice.height(); ++row) {
        float* gain = levels_.front().gain.view().window(slice).row(row);
        sinks.for_each_live_run(
            row, [&](Index left, Index right) { std::fill(gain + left, gain + right, 0.25F); });
      }
    });
    for (Extent extent = load.extent(); std::min(extent.width, extent.height) > 1;) {
      extent = {extent.width / 2, extent.height / 2};
      add_level(loads_.emplace_back(extent, layout_));
      levels_.back().gain.for_each_slice(session, "masked_coarsen", [this](Rect slice) {
        const auto [fine, coarse] = restriction_to(levels_.size() - 1, slice);
        for (Index row = slice.top; row < slice.bottom; ++row) coarsen_gain_row(fine, coarse, row);
      });
      levels_.back().gain.fill_ghosts(kGhosts + 1);
    }
  }

  View<double> solution() const { return levels_.front().u.view(); }

  // Sets the level's u from its load.
  void run(std::size_t index = 0) {
    const Rect swept = swept_cells(levels_[index].u, kGhosts);
    const MaskedLevel level = masked_columns(levels_[index].cells(), swept.left, swept.right);
    const auto relax = [&level](Index colour) {
      return [&level, colour](Index row) { relax_masked_row(level, row, colour); };
    };
    levels_[index].load.fill_ghosts(kGhosts + 1);
    std::vector<runtime::Stage> down{[&](Index row) { start_masked_row(level, row); }, relax(1)};
    std::vector<runtime::Stage> up{relax(1), relax(0)};
    if (index + 1 == levels_.size()) {
      down.insert(down.end(), up.begin(), up.end());
      return runtime::run_stages(session_, "masked_down", swept, down);
    }

    const Level& next = levels_[index + 1];
    next.load.for_each_block([&](Rect block) {
      down.emplace_back([block, levels = restriction_to(index + 1, block)](Index row) {
        if (row % 2 == 1 && block.contains(row / 2, block.left))
          restrict_masked_row(levels.first, levels.second, row / 2);
      });
    });
    runtime::run_stages(session_, "masked_down", swept, down);
    run(index + 1);
    next.u.fill_ghosts(kGhosts);
    const MaskedLevel coarse = masked_columns(next.cells(), swept.left / 2, swept.right / 2);
    up.insert(up.begin(), [&](Index row) { interpolate_masked_row(coarse, level, row); });
    runtime::run_stages(session_, "masked_up", swept, up);
  }

 private:
  static constexpr Index kGhosts = 8;

  struct Level {
    MaskedLevel cells() const { return {u.view(), load.view().as<double>(), gain.view()}; }
    Field u;
    engine::DistributedView load;
    engine::DistributedGridOf<float> gain;
  };

  void add_level(const engine::DistributedView& load) {
    levels_.push_back(
        {Field(load.extent(), layout_), load,
         engine::DistributedGridOf<float>(load.extent(), {layout_.ranks, layout_.rank_grid, 1})});
  }

  // The columns of the finer level and of this one that give that part of it.
  std::pair<MaskedLevel, MaskedLevel> restriction_to(std::size_t index, Rect part) const {
    return {masked_columns(levels_[index - 1].cells(), 2 * part.left, 2 * part.right + 2),
            masked_columns(levels_[index].cells(), part.left, part.right)};
  }

  runtime::Session& session_;
  const engine::Layout layout_;
  std::vector<Load> loads_;
  std::vector<Level> levels_;  // finest first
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

// Calls `action(row, left, right)` on each run of live cells, and adds up what it returns on all ranks.
template <class Action>
RowTotals over_live_runs(runtime::Session& session, const std::string& name, const Domain& domain,
                         const engine::DistributedView& grid, const Action& action) {
  std::vector<RowTotals> rows(grid.extent().height);
  grid.for_each_slice(session, name, [&](Rect slice) {
    const Sinks sinks = domain.sinks(slice);
    for (Index row = slice.top; row < slice.bottom; ++row) {
      sinks.for_each_live_run(row - slice.top, [&](Index left, Index right) {
        rows[row] += action(row, slice.left + left, slice.left + right);
      });
    }
  });
  RowTotals total;
  for (const RowTotals& row : rows) total += row;
  return session.ranks().sum(total);
}

double outflow(const double* u, Index pitch) { return 4 * u[0] - (u[-1] + u[1]) - (u[-pitch] + u[pitch]); }

}  // namespace

Field solve_masked_poisson(runtime::Session& session, const Domain& domain, View<double> load,
                           double tolerance) {
  const engine::DistributedView grid(load, session.ranks());
  const auto pass = [&](const std::string& name, const auto& action) {
    return over_live_runs(session, name, domain, grid, action);
  };
  MaskedCycle cycle(session, domain, grid);
  Field solution(load.extent(), {session.ranks()});
  const Field search(load.extent(), {session.ranks()});
  const View<double> residual = load;
  const View<double> error = cycle.solution();  // as the cycle estimates it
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
    search.fill_ghosts(1);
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
