#include "scree/sandpile/head_start/poisson.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "codelets/sandpile/multigrid.hpp"
#include "scree/runtime/bands.hpp"

namespace scree::sandpile {
namespace {

class Multigrid {
 public:
  Multigrid(runtime::Session& session, View<double> load) : session_(session) {
    Extent extent = load.extent();
    fields_.emplace_back(extent);
    levels_.push_back({fields_.back().view(), load});
    while (std::min(extent.width, extent.height) > 1) {
      const double column_gap = halved_gap(extent.width, levels_.back().last_column_gap);
      const double row_gap = halved_gap(extent.height, levels_.back().last_row_gap);
      extent = {extent.width / 2, extent.height / 2};
      levels_.push_back(
          {fields_.emplace_back(extent).view(), loads_.emplace_back(extent).view(), column_gap, row_gap});
    }
  }

  Field solve(double tolerance) {
    const std::size_t coarsest = levels_.size() - 1;
    for (std::size_t level = 0; level < coarsest; ++level) {
      runtime::for_each_band(session_, "poisson_restrict", levels_[level + 1].u.extent(), [&](Rect band) {
        for (Index row = band.top; row < band.bottom; ++row)
          restrict_load_row(levels_[level], levels_[level + 1], row);
      });
    }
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
    return std::move(fields_.front());
  }

 private:
  struct Pass {
    bool clears = false;
    bool interpolates = false;  // from the coarser level, before relaxing
    bool restricts = false;     // to it, afterwards
  };

  // A single row or column, which each sweep brings four times closer.
  void solve_coarsest() {
    const MultigridLevel& level = levels_.back();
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
    const MultigridLevel& level = levels_[index];
    const MultigridLevel& coarse = levels_[index + 1];
    std::vector<double> residuals(coarse.u.height());
    std::vector<runtime::Stage> stages;
    if (what.clears)
      stages.emplace_back([&](Index row) { std::fill_n(level.u.row(row), level.u.width(), 0); });
    if (what.interpolates) stages.emplace_back([&](Index row) { interpolate_row(coarse, level, row); });
    for (Index half = 0; half < (what.interpolates && what.restricts ? 4 : 2); ++half) {
      stages.emplace_back([&level, half](Index row) { relax_row(level, row, half % 2); });
    }
    if (what.restricts) {
      stages.emplace_back([&](Index row) {
        if (row % 2 == 1) residuals[row / 2] = restrict_residual_row(level, coarse, row / 2);
      });
    }
    runtime::for_each_row_in_stages(session_, "poisson_pass", level.u.extent(), stages);
    return *std::max_element(residuals.begin(), residuals.end());
  }

  runtime::Session& session_;
  std::vector<Field> fields_;
  std::vector<Grid<double>> loads_;
  std::vector<MultigridLevel> levels_;  // finest first
};

}  // namespace

Field solve_poisson(runtime::Session& session, View<double> load, double tolerance) {
  return Multigrid(session, load).solve(tolerance);
}

}  // namespace scree::sandpile
