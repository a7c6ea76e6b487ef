// A Simulation as plain loops over the same tiles and kernels, to compare the task graph with. Tiles with
// overflow zones go in four colours, so that neighbours never run at once.
#include "scree/engine/backend.hpp"

#include <exception>
#include <mutex>

#include "scree/engine/task_setup.hpp"
#include "scree/engine/tile_data.hpp"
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

class Loops : public Backend {
 public:
  Loops(runtime::Session& session, const DistributedView& grid, Kernel& kernel, const Plan& plan,
        const Loop& loop)
      : session_(session),
        whole_(grid),
        setup_(session, grid.extent(), grid.view().cell_bytes(), kernel, plan),
        loop_(loop),
        name_(kernel.name()),
        active_(tiling_.size()),
        awake_(tiling_.size()),
        changes_(tiling_.size()) {
    const Extent padded = setup_.largest_padded;
    for (Index thread = 0; thread < loop.team_size(); ++thread)
      scratch_.emplace_back(padded_pitch(padded) * padded.height * setup_.cell_bytes +
                            kernel.workspace_bytes(padded, setup_.cell_bytes));
    if (ghosts_ && tiling_.size() > 1) next_ = RawGrid(grid.extent(), setup_.cell_bytes);
    for (Index tile = 0; tile < tiling_.size(); ++tile) note_active(tile, tiling_.bounds(tile));
  }

  Outcome advance(Index steps, const Controls& controls) override {
    // OpenMP keeps a thread's team from one loop to the next, and ends the process if it can't start one.
    thread_local Index started = 1;
    if (loop_.team_size() > started)
      runtime::require_threads(loop_.team_size() - started, runtime::kUsualHeadroom);
    started = std::max(started, loop_.team_size());
    // The session has freed this thread from the place that OMP_PLACES gave it.
    const runtime::ScopedAffinity placed(
        runtime::Affinity::first_openmp_place().value_or(runtime::Affinity::of_this_thread()));

    runtime::Stopwatch since_progress;
    Outcome outcome;
    while (outcome.steps_taken < steps && !at_rest()) {
      outcome.paused = outcome.steps_taken > 0 && controls.wants_pause && controls.wants_pause();
      if (outcome.paused) break;
      const Index awake = wake();
      steps_ = std::min(plan_.depth, steps - outcome.steps_taken);
      outcome.steps += run_round();
      outcome.steps_taken += steps_;
      ++round_;
      setup_.kernel.reached(steps_before_ += steps_);
      if (!controls.progress || since_progress.seconds() < 0.1) continue;
      controls.progress({outcome.steps, awake, tiling_.size()});
      since_progress = {};
    }
    return outcome;
  }

  bool at_rest() const override {
    return std::all_of(active_.begin(), active_.end(), [](Rect cells) { return cells.empty(); });
  }
  // The loops work in the grid itself.
  void synchronise() override {}
  void get(Index row, Index column, std::span<std::byte> cell) override { whole_.get(row, column, cell); }

 private:
  // Chooses the tiles of the next round, and says how many they are.
  Index wake() {
    std::fill(awake_.begin(), awake_.end(), 0);
    for (Rect& cells : active_) {
      const Rect affected = ghosts_ ? cells.grown(plan_.halo.opposite()) : cells;
      tiling_.for_each_touching(affected, [this](Index tile) { awake_[tile] = 1; });
      cells = {};
    }
    if (!plan_.lazy) std::fill(awake_.begin(), awake_.end(), 1);
    return std::count(awake_.begin(), awake_.end(), 1);
  }

  // Returns the last step that changed a cell.
  Index run_round() {
    std::fill(changes_.begin(), changes_.end(), 0);
    if (tiling_.size() == 1) {
      advance_tile(0, step_of(0), grid_, scratch_[0].data());
      note_active(0, grid_.bounds());
    } else if (ghosts_) {
      for_each_awake(1, 0, [this](Index tile) { advance_with_ghosts(tile); });
      for_each_awake(1, 0, [this](Index tile) {
        const Rect bounds = tiling_.bounds(tile);
        copy_cells(next_.view().window(bounds), grid_.window(bounds));
        note_active(tile, bounds);
      });
    } else {
      for (Index colour = 0; colour < 4; ++colour)
        for_each_awake(2, colour, [this](Index tile) { advance_with_overflow(tile); });
    }
    return *std::max_element(changes_.begin(), changes_.end());
  }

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
    const TileStep step = setup_.step_of(tile);
    return {step.padded, step.owned, steps_, steps_before_};
  }

  RawView scratch_for(const TileStep& step) const {
    return {scratch_[thread_number()].data(), step.padded.extent(), padded_pitch(step.padded.extent()),
            grid_.cell_bytes()};
  }

  void advance_tile(Index tile, const TileStep& step, RawView cells, std::byte* workspace) {
    const double start = session_.listeners().empty() ? 0 : runtime::Session::now();
    changes_[tile] = setup_.kernel.advance(step, cells, workspace).last_change;
    for (runtime::TaskListener* listener : session_.listeners()) {
      listener->task_ran(
          {name_, {"openmp", thread_number()}, start, runtime::Session::now(), tiling_.bounds(tile), round_});
    }
  }

  void advance_with_ghosts(Index tile) {
    const TileStep step = step_of(tile);
    const RawView cells = scratch_for(step);
    copy_cells(grid_.window(step.padded), cells);
    advance_tile(tile, step, cells, cells.row(cells.height()));
    copy_cells(cells.window(step.owned), next_.view().window(tiling_.bounds(tile)));
  }

  void advance_with_overflow(Index tile) {
    const TileStep step = step_of(tile);
    const RawView cells = scratch_for(step);
    const RawView in_grid = grid_.window(step.padded);
    clear_cells(cells);
    copy_cells(in_grid.window(step.owned), cells.window(step.owned));
    advance_tile(tile, step, cells, cells.row(cells.height()));
    copy_cells(cells.window(step.owned), in_grid.window(step.owned));
    for (const Side side : kSides) {
      const Rect zone = edge_cells(step.owned, side, cells.bounds(), Exchange::overflow, plan_.halo);
      if (!zone.empty()) setup_.forms.overflow->absorb(step, in_grid, {zone, cells.window(zone)});
    }
    note_active(tile, step.padded);
  }

  void note_active(Index tile, Rect cells) {
    active_[tile] = setup_.kernel.active_region(grid_.window(cells)).placed_in(cells);
  }

  runtime::Session& session_;
  const DistributedView whole_;
  const RawView grid_ = whole_.view();
  const TaskSetup setup_;
  const Plan& plan_ = setup_.plan;
  const Tiling& tiling_ = setup_.tiling;
  const bool ghosts_ = setup_.forms.overflow == nullptr;
  const Loop loop_;
  const std::string name_;
  std::vector<Buffer> scratch_;  // one a thread
  RawGrid next_;
  std::vector<Rect> active_;
  std::vector<std::uint8_t> awake_;
  std::vector<Index> changes_;
  Index round_ = 0;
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

std::unique_ptr<Backend> make_loops(runtime::Session& session, const DistributedView& grid, Kernel& kernel,
                                    const Plan& plan, const Loop& loop) {
  if (session.ranks().several()) throw InputError("Only the variant starpu runs on several ranks.");
  const auto [left, top, right, bottom] = plan.boundaries;
  if (std::max({left, top, right, bottom}) != BoundaryKind::fixed)
    throw std::invalid_argument("The loops need fixed boundaries.");
  return std::make_unique<Loops>(session, grid, kernel, plan, loop);
}

}  // namespace scree::engine
