#include "scree/sandpile/head_start/poisson.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "codelets/sandpile/multigrid.hpp"
#include "scree/runtime/slices.hpp"

namespace scree::sandpile {
namespace {

constexpr Index kOverlap = 16;  // ghosts, for the longest pass
// A smaller level costs less to solve on every rank than to share.
constexpr Index kFewestSharedPoints = Index{1} << 15;

// Those columns, as a level of their own.
MultigridLevel columns_of(const MultigridLevel& level, Index left, Index right) {
  const Rect columns = Rect{left, 0, right, level.u.height()}.clipped(level.u.bounds());
  return {level.u.window(columns), level.load.window(columns),
          columns.right == level.u.width() ? level.last_column_gap : 1, level.last_row_gap};
}

class Multigrid {
 public:
  Multigrid(runtime::Session& session, View<double> load) : session_(session) {
    engine::DistributedView given(load, session.ranks());
    MultigridLevel shape;
    for (Extent extent = load.extent();; extent = {extent.width / 2, extent.height / 2}) {
      const bool is_coarsest = std::min(extent.width, extent.height) <= 1;
      const engine::Layout above{given.ranks(), given.rank_grid()};
      const engine::Layout own =
          !is_coarsest && extent.cells() >= kFewestSharedPoints ? above : engine::Layout{};
      if (!levels_.empty()) given = loads_.emplace_back(extent, above);
      const engine::DistributedView used =
          own.ranks.count() == given.ranks().count() ? given : loads_.emplace_back(extent);
      Field u(extent, own);
      shape = {u.view(), used.view().as<double>(), shape.last_column_gap, shape.last_row_gap};
      levels_.push_back({std::move(u), given, used, shape});
      if (is_coarsest) break;
      given = used;
      shape.last_column_gap = halved_gap(extent.width, shape.last_column_gap);
      shape.last_row_gap = halved_gap(extent.height, shape.last_row_gap);
    }
  }

  Field solve(double tolerance) {
    const std::size_t coarsest = levels_.size() - 1;
    for (std::size_t level = 0; level < coarsest; ++level) {
      share_load(level);
      levels_[level + 1].restricted.for_each_slice(session_, "poisson_restrict", [&](Rect slice) {
        const auto [fine, coarse] = restriction_to(level + 1, slice);
        for (Index row = slice.top; row < slice.bottom; ++row) restrict_load_row(fine, coarse, row);
      });
    }
    share_load(coarsest);
    // Each level's solution is the first guess of the next.
    solve_coarsest();
    for (std::size_t level = coarsest; level-- > 1;) {
      pass(level, {.interpolates = true, .restricts = true});
      correct(level + 1);
      pass(level, {.interpolates = true});
    }
    for (double last = HUGE_VAL; coarsest > 0;) {
      const double residual = pass(0, {.interpolates = true, .restricts = true});
      correct(1);
      // The last correction takes off about another nine tenths.
      if (residual < 10 * tolerance || residual > 0.7 * std::exchange(last, residual)) {
        pass(0, {.interpolates = true});
        break;
      }
    }
    return std::move(levels_.front().u);
  }

 private:
  struct Pass {
    bool clears = false;
    bool interpolates = false;  // from the coarser level, before relaxing
    bool restricts = false;     // to it, afterwards
  };

  // The ranks share a level, or each has it whole. The load of the first whole level is made in shares too.
  struct Level {
    Field u;
    engine::DistributedView restricted;  // where the finer level puts the load
    engine::DistributedView load;
    MultigridLevel cells;
  };

  void share_load(std::size_t index) const {
    const Level& level = levels_[index];
    level.load.ranks().count() == level.restricted.ranks().count() ? level.load.fill_ghosts(kOverlap + 1)
                                                                   : level.load.copy_from(level.restricted);
  }

  // The columns of the finer level and of this one that give that part of its load.
  std::pair<MultigridLevel, MultigridLevel> restriction_to(std::size_t index, Rect part) const {
    const View<double> load = levels_[index].restricted.view().as<double>();
    return {columns_of(levels_[index - 1].cells, 2 * part.left, 2 * part.right + 2),
            columns_of({load, load}, part.left, part.right)};
  }

  // A single row or column, which each sweep brings four times closer.
  void solve_coarsest() {
    const MultigridLevel& level = levels_.back().cells;
    const Index sweeps = levels_.size() == 1 ? 40 : 4;
    clear_cells(level.u);
    for (Index half = 0; half < 2 * sweeps; ++half) {
      for (Index row = 0; row < level.u.height(); ++row) relax_row(level, row, half % 2);
    }
  }

  // A V-cycle from zero.
  void correct(std::size_t level) {
    if (level + 1 == levels_.size()) return solve_coarsest();
    pass(level, {.clears = true, .restricts = true});
    correct(level + 1);
    pass(level, {.interpolates = true});
  }

  // Returns the largest residual, if it restricts.
  double pass(std::size_t index, Pass what) {
    if (!what.clears) levels_[index].u.fill_ghosts(kOverlap + 1);
    if (what.interpolates) levels_[index + 1].u.fill_ghosts(kOverlap);
    const Rect swept = swept_cells(levels_[index].u, kOverlap);
    const MultigridLevel level = columns_of(levels_[index].cells, swept.left, swept.right);
    const MultigridLevel coarse = columns_of(levels_[index + 1].cells, swept.left / 2, swept.right / 2);
    std::vector<double> residuals(levels_[index + 1].u.extent().height);
    std::vector<runtime::Stage> stages;
    if (what.clears)
      stages.emplace_back([&](Index row) { std::fill_n(level.u.row(row), level.u.width(), 0); });
    if (what.interpolates) stages.emplace_back([&](Index row) { interpolate_row(coarse, level, row); });
    for (Index half = 0; half < (what.interpolates && what.restricts ? 4 : 2); ++half) {
      stages.emplace_back([&level, half](Index row) { relax_row(level, row, half % 2); });
    }
    if (what.restricts) {
      levels_[index + 1].restricted.for_each_block([&](Rect block) {
        stages.emplace_back([&residuals, block, levels = restriction_to(index + 1, block)](Index row) {
          if (row % 2 == 1 && block.contains(row / 2, block.left))
            residuals[row / 2] = restrict_residual_row(levels.first, levels.second, row / 2);
        });
      });
    }
    runtime::run_stages(session_, "poisson_pass", swept, stages);
    if (!what.restricts) return 0;
    share_load(index + 1);
    const double largest = *std::max_element(residuals.begin(), residuals.end());
    return index == 0 ? session_.ranks().maximum(largest) : largest;
  }

  runtime::Session& session_;
  std::vector<Load> loads_;
  std::vector<Level> levels_;  // finest first
};

}  // namespace

Rect swept_cells(const engine::DistributedView& level, Index ghosts) {
  const auto [left, top, right, bottom] = level.with_ghosts(ghosts);
  return {left - left % 2, top, std::min(right + right % 2, level.extent().width), bottom};
}

Field solve_poisson(runtime::Session& session, View<double> load, double tolerance) {
  return Multigrid(session, load).solve(tolerance);
}

}  // namespace scree::sandpile
