#include "scree/engine/loops.hpp"

#include <exception>
#include <mutex>

#include "scree/engine/tile_data.hpp"
#include "scree/engine/tile_task.hpp"
#include "scree/geometry/error.hpp"
#include "scree/runtime/affinity.hpp"
#include "scree/runtime/control_group.hpp"
#include "scree/runtime/environment.hpp"
#include "scree/runtime/limits.hpp"
#include "scree/runtime/stopwatch.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace scree::engine {
namespace {

#ifdef _OPENMP
Index thread_number() { return omp_get_thread_num(); }

// OpenMP counts the CPUs, but not a container's quota.
Index usual_threads() {
  static const double quota =
      runtime::read_variable("OMP_NUM_THREADS") ? HUGE_VAL : runtime::cpu_quota().cpus;
  return static_cast<Index>(std::min<double>(omp_get_max_threads(), std::ceil(quota)));
}

template <class Body>
void run_in_parallel(const Loop& loop, Extent counts, const Body& body) {
  const Index rows = counts.height;
  const Index columns = counts.width;
  if (loop.kind == Loop::Kind::parallel_for) {
#pragma omp parallel for collapse(2) schedule(runtime) num_threads(loop.team_size())
    for (Index row = 0; row < rows; ++row) {
      for (Index column = 0; column < columns; ++column) body(row, column);
    }
    return;
  }
#pragma omp parallel num_threads(loop.team_size())
#pragma omp single
#pragma omp taskloop shared(body)
  for (std::uint64_t tile = 0; tile < static_cast<std::uint64_t>(counts.cells()); ++tile)
    body(static_cast<Index>(tile) / columns, static_cast<Index>(tile) % columns);
}
#else
Index thread_number() { return 0; }

template <class Body>
void run_in_parallel(const Loop& /*loop*/, Extent /*counts*/, const Body& /*body*/) {
  throw InputError("This build has no OpenMP, which that variant needs.");
}
#endif

class Loops {
 public:
  Loops(runtime::Session& session, RawView grid, Rule& rule, const Plan& plan, const Loop& loop)
      : session_(session),
        grid_(grid),
        rule_(rule),
        plan_(plan),
        loop_(loop),
        name_(rule.name()),
        tiling_(grid.extent(), plan.tile),
        unrest_(tiling_.size()),
        awake_(tiling_.size()),
        changes_(tiling_.size()) {
    const Extent padded = Rect::of(tiling_.tile()).grown(plan.halo).extent();
    const Extent largest{std::min(padded.width, grid.width()), std::min(padded.height, grid.height())};
    for (Index thread = 0; thread < loop.team_size(); ++thread)
      scratch_.emplace_back(scratch_bytes(rule, largest, grid.cell_bytes(), true));
    if (rule.exchange() == Exchange::ghost && tiling_.size() > 1)
      next_ = RawGrid(grid.extent(), grid.cell_bytes());
    for (Index tile = 0; tile < tiling_.size(); ++tile) note_unrest(tile, tiling_.bounds(tile));
  }

  // Chooses the tiles of the next round, and says how many they are.
  Index wake() {
    std::fill(awake_.begin(), awake_.end(), 0);
    for (Rect& cells : unrest_) {
      const Rect stirred = rule_.exchange() == Exchange::ghost ? cells.grown(plan_.halo.opposite()) : cells;
      tiling_.for_each_touching(stirred, [this](Index tile) { awake_[tile] = 1; });
      cells = {};
    }
    if (!plan_.lazy && std::count(awake_.begin(), awake_.end(), 1) > 0)
      std::fill(awake_.begin(), awake_.end(), 1);
    return std::count(awake_.begin(), awake_.end(), 1);
  }

  // Returns the last step that changed a cell.
  Index run_round(Index steps_before, Index steps) {
    steps_before_ = steps_before;
    steps_ = steps;
    std::fill(changes_.begin(), changes_.end(), 0);
    if (tiling_.size() == 1) {
      advance(0, step_of(0), grid_, scratch_[0].data());
      note_unrest(0, grid_.bounds());
    } else if (rule_.exchange() == Exchange::ghost) {
      for_each_awake(1, 0, [this](Index tile) { advance_with_ghosts(tile); });
      for_each_awake(1, 0, [this](Index tile) {
        const Rect bounds = tiling_.bounds(tile);
        copy_cells(next_.view().window(bounds), grid_.window(bounds));
        note_unrest(tile, bounds);
      });
    } else {
      for (Index colour = 0; colour < 4; ++colour)
        for_each_awake(2, colour, [this](Index tile) { advance_with_overflow(tile); });
    }
    return *std::max_element(changes_.begin(), changes_.end());
  }

 private:
  // Over every `stride`-th row and column of tiles, from the corner that `colour` picks.
  template <class Action>
  void for_each_awake(Index stride, Index colour, const Action& action) {
    const Extent all = tiling_.counts();
    const Extent counts{divide_up(all.width - colour % 2, stride),
                        divide_up(all.height - colour / 2, stride)};
    std::mutex mutex;
    std::exception_ptr failure;
    const auto body = [&](Index row, Index column) {
      try {
        const Index tile = (row * stride + colour / 2) * all.width + column * stride + colour % 2;
        if (awake_[tile] != 0) action(tile);
      } catch (...) {
        const std::lock_guard lock(mutex);
        failure = std::current_exception();
      }
    };
    if (loop_.kind != Loop::Kind::serial) {
      run_in_parallel(loop_, counts, body);
    } else {
      for (Index i = 0; i < counts.cells(); ++i) body(i / counts.width, i % counts.width);
    }
    if (failure) std::rethrow_exception(failure);
  }

  TileStep step_of(Index tile) const {
    const Rect padded = tiling_.bounds(tile).grown(plan_.halo).clipped(grid_.bounds());
    return {padded, tiling_.bounds(tile).relative_to(padded), steps_, steps_before_};
  }

  RawView scratch_for(const TileStep& step) const {
    return {scratch_[thread_number()].data(), step.padded.extent(), padded_pitch(step.padded.extent()),
            grid_.cell_bytes()};
  }

  void advance(Index tile, const TileStep& step, RawView cells, std::byte* workspace) {
    const double start = session_.witnesses().empty() ? 0 : runtime::Session::now();
    changes_[tile] = rule_.advance(step, cells, workspace).last_change;
    for (runtime::Witness* witness : session_.witnesses()) {
      witness->task_ran({name_,
                         {"openmp", thread_number()},
                         start,
                         runtime::Session::now(),
                         tiling_.bounds(tile),
                         steps_before_ / plan_.depth});
    }
  }

  void advance_with_ghosts(Index tile) {
    const TileStep step = step_of(tile);
    const RawView cells = scratch_for(step);
    copy_cells(grid_.window(step.padded), cells);
    advance(tile, step, cells, cells.row(cells.height()));
    copy_cells(cells.window(step.owned), next_.view().window(tiling_.bounds(tile)));
  }

  void advance_with_overflow(Index tile) {
    const TileStep step = step_of(tile);
    const RawView cells = scratch_for(step);
    const RawView in_grid = grid_.window(step.padded);
    clear_cells(cells);
    copy_cells(in_grid.window(step.owned), cells.window(step.owned));
    advance(tile, step, cells, cells.row(cells.height()));
    copy_cells(cells.window(step.owned), in_grid.window(step.owned));
    for (const Side side : kSides) {
      const Rect zone = edge_cells(step.owned, side, cells.bounds(), Exchange::overflow, plan_.halo);
      if (!zone.empty()) rule_.absorb(step, in_grid, {zone, cells.window(zone)});
    }
    note_unrest(tile, step.padded);
  }

  void note_unrest(Index tile, Rect cells) {
    unrest_[tile] = rule_.unrest(grid_.window(cells)).placed_in(cells);
  }

  runtime::Session& session_;
  const RawView grid_;
  Rule& rule_;
  const Plan& plan_;
  const Loop& loop_;
  const std::string name_;
  const Tiling tiling_;
  std::vector<Buffer> scratch_;  // one a thread
  RawGrid next_;
  std::vector<Rect> unrest_;
  std::vector<std::uint8_t> awake_;
  std::vector<Index> changes_;
  Index steps_before_ = 0;
  Index steps_ = 0;
};

}  // namespace

Index Loop::team_size() const {
#ifdef _OPENMP
  if (kind != Kind::serial) return threads.value_or(usual_threads());
#endif
  return 1;
}

Outcome run_loops(runtime::Session& session, RawView grid, Rule& rule, const Plan& plan, const Loop& loop,
                  const Observer& observer, const PauseTest& wants_pause) {
  if (session.ranks().several()) throw InputError("Only the variant starpu runs on several ranks.");
  if (plan.periodic.columns || plan.periodic.rows) throw std::invalid_argument("The loops need fixed edges.");
  const Index limit = plan.step_limit.value_or(INT64_MAX);
  Loops loops(session, grid, rule, plan, loop);
  // OpenMP keeps a thread's team from one loop to the next, and ends the process if it can't start one.
  thread_local Index started = 1;
  if (loop.team_size() > started)
    runtime::require_threads(loop.team_size() - started, runtime::kUsualHeadroom);
  started = std::max(started, loop.team_size());
  // The session has freed this thread from the place that OMP_PLACES gave it.
  const runtime::ScopedAffinity placed(
      runtime::Affinity::first_openmp_place().value_or(runtime::Affinity::of_this_thread()));
  runtime::Stopwatch since_observed;
  Outcome outcome;
  for (Index awake = 0; outcome.steps_taken < limit && (awake = loops.wake()) > 0;) {
    outcome.paused = outcome.steps_taken > 0 && wants_pause && wants_pause();
    if (outcome.paused) break;
    const Index steps = std::min(plan.depth, limit - outcome.steps_taken);
    outcome.steps += loops.run_round(outcome.steps_taken, steps);
    rule.reached(outcome.steps_taken += steps);
    if (!observer || since_observed.seconds() < 0.1) continue;
    observer({outcome.steps, awake, Tiling(grid.extent(), plan.tile).size()});
    since_observed = {};
  }
  return outcome;
}

}  // namespace scree::engine
