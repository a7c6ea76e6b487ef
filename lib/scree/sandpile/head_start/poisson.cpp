#include "scree/sandpile/head_start/poisson.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "codelets/sandpile/multigrid.hpp"
#include "scree/engine/spread.hpp"
#include "scree/runtime/bands.hpp"

namespace scree::sandpile {
namespace {

// A rank runs a pass on this many rows beyond its own, so that the errors from where it stops don't reach
// them.
constexpr Index kOverlap = 16;
// A smaller level costs less to solve on every rank than to share.
constexpr Index kFewestSharedPoints = Index{1} << 15;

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
      fetch_load(level);
      runtime::for_each_band_of(session_, "poisson_restrict", rows_restricted_from(level), [&](Rect band) {
        for (Index row = band.top; row < band.bottom; ++row)
          restrict_load_row(levels_[level], levels_[level + 1], row);
      });
    }
    fetch_load(coarsest);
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

  bool is_shared(std::size_t level) const {
    return session_.ranks().several() && level + 1 < levels_.size() &&
           levels_[level].u.extent().cells() >= kFewestSharedPoints;
  }

  // This rank's, and `more` each way. All of a level that is not shared.
  Rect rows_of_level(std::size_t level, Index more) const {
    const runtime::Ranks& ranks = session_.ranks();
    return is_shared(level) ? engine::rows_near(ranks.bands(levels_[level].u.extent()), ranks.rank(), more)
                            : levels_[level].u.bounds();
  }

  Rect rows_restricted_from(std::size_t level) const {
    const Extent coarse = levels_[level + 1].u.extent();
    return is_shared(level) ? session_.ranks().own_rows(coarse) : Rect::of(coarse);
  }

  // Once it has been set, each rank's rows of it by that rank.
  void fetch_load(std::size_t level) const {
    if (is_shared(level)) {
      engine::fetch_margin(session_.ranks(), levels_[level].load, kOverlap);
    } else if (level == 0 || is_shared(level - 1)) {
      engine::fetch_all(session_.ranks(), levels_[level].load);
    }
  }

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
    const runtime::Ranks& ranks = session_.ranks();
    if (is_shared(index) && !what.clears) engine::fetch_margin(ranks, level.u, kOverlap);
    if (is_shared(index + 1) && what.interpolates) engine::fetch_margin(ranks, coarse.u, kOverlap);
    const Rect restricted = rows_restricted_from(index);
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
        if (row % 2 == 1 && restricted.contains(row / 2, 0))
          residuals[row / 2] = restrict_residual_row(level, coarse, row / 2);
      });
    }
    runtime::for_each_row_in_stages_of(session_, "poisson_pass", rows_of_level(index, kOverlap), stages);
    if (!what.restricts) return 0;
    fetch_load(index + 1);
    const double largest = *std::max_element(residuals.begin(), residuals.end());
    return index == 0 ? ranks.maximum(largest) : largest;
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
