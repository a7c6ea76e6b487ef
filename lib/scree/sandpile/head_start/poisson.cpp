#include "scree/sandpile/head_start/poisson.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "scree/runtime/slices.hpp"

namespace scree::sandpile {
namespace {

// A rank also sweeps so many ghosts that the errors from where it stops don't reach its block.
constexpr Index kOverlap = 16;
// A smaller level costs less to solve on every rank than to share.
constexpr Index kFewestSharedPoints = Index{1} << 15;

MultigridAxis axis_of(Index kept, Index whole) {
  if (kept == whole) return {kept};
  return {kept, whole % 2 == 0 ? 0.5 : 0, true};
}

class Multigrid {
 public:
  Multigrid(runtime::Session& session, const Fold& fold, const SandLoad& load,
            const engine::DistributedView& u)
      : session_(session), fold_(fold) {
    for (const RawView cells : {load.sand, RawView(load.density)}) {
      if (!cells.bounds().empty()) engine::DistributedView(cells, session.ranks()).fill_ghosts(kOverlap + 1);
    }
    levels_.push_back({.u = u,
                       .cells = {u.view(),
                                 load,
                                 {},
                                 axis_of(fold.kept().width, fold.whole.width),
                                 axis_of(fold.kept().height, fold.whole.height),
                                 fold.diagonal}});
    while (!is_coarsest(levels_.back().u.extent())) add_coarser_level();
  }

  void solve(double tolerance) {
    const std::size_t coarsest = levels_.size() - 1;
    for (std::size_t level = 0; level < coarsest; ++level) {
      const engine::DistributedView& restricted = levels_[level + 1].restricted;
      restricted.for_each_slice(session_, "poisson_restrict", [&](Rect slice) {
        for (Index row = slice.top; row < slice.bottom; ++row)
          restrict_row(levels_[level].cells, true, restricted.view().as<float>(), fold_.row_of(slice, row));
      });
      share_load(level + 1);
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
  }

 private:
  struct Pass {
    bool clears = false;
    bool interpolates = false;  // from the coarser level, before relaxing
    bool restricts = false;     // to it, afterwards
  };

  // The ranks share a level, or each has it whole. The load of the first whole level is made in shares too.
  struct Level {
    engine::DistributedView u;
    engine::DistributedView restricted = {};  // where the finer level puts the load
    engine::DistributedView load = {};
    MultigridLevel cells;
  };

  static bool is_coarsest(Extent points) { return std::min(points.width, points.height) <= 1; }

  void add_coarser_level() {
    const Level& fine = levels_.back();
    const Extent extent{fine.u.extent().width / 2, fine.u.extent().height / 2};
    const engine::Layout above{fine.u.ranks(), fine.u.rank_grid()};
    const engine::Layout own =
        !is_coarsest(extent) && extent.cells() >= kFewestSharedPoints ? above : engine::Layout{};
    const engine::DistributedView restricted = storage_.emplace_back(extent, above);
    const engine::DistributedView load =
        own.ranks.count() == above.ranks.count() ? restricted : storage_.emplace_back(extent);
    const engine::DistributedView u = storage_.emplace_back(extent, own);
    levels_.push_back({u,
                       restricted,
                       load,
                       {u.view(),
                        {},
                        load.view().as<float>(),
                        fine.cells.columns.halved(),
                        fine.cells.rows.halved(),
                        fold_.diagonal}});
  }

  void share_load(std::size_t index) const {
    const Level& level = levels_[index];
    level.load.ranks().count() == level.restricted.ranks().count() ? level.load.fill_ghosts(kOverlap + 1)
                                                                   : level.load.copy_from(level.restricted);
  }

  // A single row or column, which each sweep brings four times closer, or twice if it lies along a mirror.
  void solve_coarsest() {
    const Level& level = levels_.back();
    const Index sweeps = levels_.size() == 1 ? 40 : 8;
    const Rect swept = level.u.with_ghosts(kOverlap);
    clear_cells(level.u.view().window(swept));
    for (Index half = 0; half < 2 * sweeps; ++half) {
      level.u.fill_ghosts(kOverlap + 1);
      for (Index row = swept.top; row < swept.bottom; ++row)
        relax_row(level.cells, fold_.row_of(swept, row), half % 2);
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
    const Level& level = levels_[index];
    const Level& coarse = levels_[index + 1];
    if (!what.clears) level.u.fill_ghosts(kOverlap + 1);
    if (what.interpolates) coarse.u.fill_ghosts(kOverlap);
    const Rect swept = level.u.with_ghosts(kOverlap);
    const auto cells = [&](Index row) { return fold_.row_of(swept, row); };
    std::vector<double> residuals(coarse.u.extent().height);
    std::vector<runtime::Stage> stages;
    if (what.clears) stages.emplace_back([&](Index row) { clear_cells(level.u.view().window(cells(row))); });
    if (what.interpolates)
      stages.emplace_back([&](Index row) { interpolate_row(coarse.cells, level.cells, cells(row)); });
    for (Index half = 0; half < (what.interpolates && what.restricts ? 4 : 2); ++half)
      stages.emplace_back([&, half](Index row) { relax_row(level.cells, cells(row), half % 2); });
    if (what.restricts) {
      coarse.restricted.for_each_block([&](Rect block) {
        stages.emplace_back([&, block](Index row) {
          if (row % 2 == 0 || !block.contains(row / 2, block.left)) return;
          residuals[row / 2] = restrict_row(level.cells, false, coarse.restricted.view().as<float>(),
                                            fold_.row_of(block, row / 2));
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
  const Fold fold_;
  std::vector<engine::DistributedGridOf<float>> storage_;
  std::vector<Level> levels_;  // finest first
};

}  // namespace

void solve_poisson(runtime::Session& session, const Fold& fold, const SandLoad& load,
                   const engine::DistributedView& u, double tolerance) {
  Multigrid(session, fold, load, u).solve(tolerance);
}

}  // namespace scree::sandpile
