#include "scree/engine/engine.hpp"

#include <bit>
#include <memory>
#include <mutex>
#include <stdexcept>

#include "scree/engine/rounds.hpp"
#include "scree/engine/tile_data.hpp"
#include "scree/engine/tile_task.hpp"
#include "scree/geometry/error.hpp"
#include "scree/geometry/tiling.hpp"
#include "scree/runtime/bands.hpp"

namespace scree::engine {
namespace {

// Enough for a scheduler to choose from, and few enough to cost no memory to speak of.
constexpr Index kInFlightPerWorker = 64;

Extent largest_padded(const Tiling& tiling, Margins halo) {
  const Rect padded = Rect::of(tiling.tile()).grown(halo);
  return {std::min(padded.width(), tiling.reach().width()),
          std::min(padded.height(), tiling.reach().height())};
}

bool fits(Margins halo, Margins most) {
  return std::min({halo.left, halo.top, halo.right, halo.bottom, most.left - halo.left, most.top - halo.top,
                   most.right - halo.right, most.bottom - halo.bottom}) >= 0;
}

// A lone tile's halo need not cover its depth, so it can't be cut up.
bool uses_teams(const runtime::Session& session, const Rule& rule, const Tiling& tiling) {
  return session.forms_teams() && rule.exchange() == Exchange::ghost && rule.divisible() && tiling.size() > 1;
}

bool prepare_accelerators(runtime::Session& session, const Rule& rule, Extent padded, Index cell_bytes) {
  if (!session.has_accelerators() || rule.device_program() == nullptr) return false;
  // The kernels count rows and columns in ints.
  if (std::max(padded.width, padded.height) > Index{1} << 30)
    throw InputError("On an accelerator, a tile's sides can be at most 2^30.");
  constexpr Index kTileAndEdges = 2;
  return session.prepare(*rule.device_program(), rule.device_workspace_bytes(padded, cell_bytes),
                         kTileAndEdges * padded.cells() * cell_bytes);
}

// Sizes within a factor of two share an entry of the performance model, so that it is soon calibrated.
Index magnitude(Index value) { return static_cast<Index>(std::bit_width<std::uint64_t>(value)); }

// Finished tasks submit the next ones, so no thread but the workers needs a core.
class Run {
 public:
  Run(runtime::Session& session, RawView grid, Rule& rule, const Plan& plan)
      : session_(session),
        grid_(grid),
        rule_(rule),
        plan_(plan),
        ghosts_(rule.exchange() == Exchange::ghost),
        tiling_(grid.extent(), plan.tile, plan.periodic),
        uses_{prepare_accelerators(session, rule, largest_padded(tiling_, plan.halo), grid.cell_bytes()),
              uses_teams(session, rule, tiling_)},
        // A lone tile has few tasks, and gains nothing by it. Devices and teams need the plain cells.
        keeps_resident_(tiling_.size() > 1 && !uses_.accelerators && !uses_.teams),
        codelet_(session.codelet(rule.name(), uses_)),
        rounds_(tiling_.size(), kInFlightPerWorker * session.workers()) {
    const Index bytes =
        scratch_bytes(rule, largest_padded(tiling_, plan.halo), grid.cell_bytes(), uses_.teams);
    for (Index worker = 0; worker < session.workers(); ++worker) scratch_.emplace_back(bytes);
  }

  Outcome to_the_end(const Observer& observer) {
    wake_restless_tiles();
    runtime::TaskGroup group(session_);
    std::vector<std::unique_ptr<TileData>> tiles(tiling_.size());  // released while the workers are awake
    group_ = &group;
    tiles_ = tiles;
    group.guard([this] {
      const std::lock_guard lock(mutex_);
      submit_ready();
    });
    group.wait([&] {
      if (observer) observer(progress());
    });
    group.guard([this] { submit_write_backs(); });
    group.wait();
    return outcome_;
  }

 private:
  void wake_restless_tiles() {
    if (steps_in(0) == 0) return;
    std::vector<Rect> unrest(tiling_.size());
    const Index tile_height = tiling_.tile().height;
    const Index columns = tiling_.counts().width;
    runtime::for_each_band(session_, "find_unrest", grid_.extent(), [&](Rect band) {
      const Index end = divide_up(band.bottom, tile_height) * columns;
      for (Index tile = divide_up(band.top, tile_height) * columns; tile < end; ++tile) {
        unrest[tile] = rule_.unrest(grid_.window(tiling_.bounds(tile))).placed_in(tiling_.bounds(tile));
      }
    });
    for (const Rect cells : unrest) wake(cells.grown(ghosts_ ? plan_.halo.opposite() : 0), 0);
  }

  Index steps_in(Index round) const {
    return std::clamp<Index>(plan_.step_limit.value_or(INT64_MAX) - round * plan_.depth, 0, plan_.depth);
  }

  void wake(Rect cells, Index round) {
    if (!plan_.lazy && !cells.empty()) {
      if (round <= all_awake_in_) return;
      all_awake_in_ = round;
      cells = grid_.bounds();
    }
    tiling_.for_each_image(cells, [&](Index tile, Rect /*copy*/) { rounds_.wake({tile, round}); });
  }

  // Made on first use, so that a tile that never wakes costs nothing.
  TileData& data(Index tile) {
    if (!tiles_[tile]) {
      tiles_[tile] = std::make_unique<TileData>(grid_, tiling_.bounds(tile), tiling_.reach(),
                                                rule_.exchange(), plan_.halo);
    }
    return *tiles_[tile];
  }

  void submit_ready() {
    while (const auto turn = rounds_.take()) submit(*turn);
  }

  void submit(Turn turn) {
    auto work = std::make_shared<TileTask>(tiling_.bounds(turn.tile), plan_.halo, tiling_.reach());
    work->step.steps = steps_in(turn.round);
    work->step.steps_before = turn.round * plan_.depth;
    const Rect padded = work->step.padded;

    runtime::Task task;
    task.accesses.push_back({&data(turn.tile).body(), runtime::Mode::read_write});
    tiling_.for_each_image(padded, [&](Index neighbour, Rect copy) {
      const Rect image = tiling_.bounds(neighbour).placed_in(copy);
      if (image == work->bounds || (!ghosts_ && !tiles_[neighbour])) return;
      const TileData::Edges& edges = data(neighbour).edges_before(turn.round);
      if (!ghosts_ && edges.round != turn.round - 1) return;  // older overflow has been delivered
      const Edge& edge = edges.sides[side_facing(image, work->bounds)];
      task.accesses.push_back({&edge.handle, runtime::Mode::read});
      work->edges_read.push_back(edge.cells.placed_in(copy));
    });
    for (const Edge& edge : data(turn.tile).claim_edges(turn.round).sides) {
      if (edge.cells.empty()) continue;
      task.accesses.push_back({&edge.handle, runtime::Mode::write});
      work->edges_written.push_back(edge.cells);
    }

    if (const Index bytes = keeps_resident_ ? rule_.resident_bytes(padded.extent()) : 0; bytes > 0) {
      task.accesses.push_back({&data(turn.tile).resident(bytes), runtime::Mode::read_write});
      work->resident = true;
    }

    task.footprint = {magnitude(padded.width()), magnitude(padded.height()), magnitude(work->step.steps),
                      grid_.cell_bytes()};
    add_bodies(task, *work);
    task.then = [this, work, turn] {
      work->take_device_report();
      finish(turn, *work);
    };
    group_->submit(codelet_, std::move(task));
  }

  void add_bodies(runtime::Task& task, TileTask& work) {
    task.body = [this, &work](std::span<const RawView> buffers, Index worker) {
      work.run(rule_, buffers, scratch_[worker].data());
    };
    task.device_body = [this, &work](std::span<const device::View> buffers, device::Queue& queue) {
      work.enqueue(rule_, buffers, queue);
    };
    if (!uses_.teams) return;
    task.team_body = [this, &work](std::span<const RawView> buffers, std::span<const Index> team) {
      std::vector<std::byte*> scratch;
      for (const Index worker : team) scratch.push_back(scratch_[worker].data());
      // Lines that are not cut into tiles may be rings that close in the kernel.
      work.run_as_team(rule_, buffers, scratch,
                       tiling_.counts().width > 1 && work.bounds.width() > work.bounds.height());
    };
  }

  void finish(Turn turn, const TileTask& work) {
    const std::lock_guard lock(mutex_);
    outcome_.steps += rounds_.lengthen(turn.round, work.report.last_change);
    const bool steps_remain = steps_in(turn.round + 1) > 0;
    if (work.report.restless && steps_remain) wake(work.bounds, turn.round + 1);
    // Past the limit, overflow is still delivered, by tasks of no steps.
    if (steps_remain || !ghosts_) {
      for (const Rect cells : work.stirred) wake(cells, turn.round + 1);
    }
    const Index ended = rounds_.rounds_ended();
    rounds_.finish(turn);
    for (Index round = ended; round < rounds_.rounds_ended(); ++round) {
      rule_.reached(std::min(round * plan_.depth + plan_.depth, plan_.step_limit.value_or(INT64_MAX)));
    }
    submit_ready();
  }

  void submit_write_backs() {
    runtime::Codelet& codelet = session_.codelet(rule_.name() + "_write_back");
    for (Index tile = 0; tile < tiling_.size(); ++tile) {
      if (!tiles_[tile] || !tiles_[tile]->has_resident()) continue;
      const TileStep step = TileTask(tiling_.bounds(tile), plan_.halo, tiling_.reach()).step;
      group_->wait_for_fewer_than(kInFlightPerWorker * session_.workers());
      group_->submit(codelet, {.accesses = {{&data(tile).body(), runtime::Mode::read_write},
                                            {&data(tile).resident(0), runtime::Mode::read_write}},
                               .footprint = {magnitude(step.owned.extent().cells()), grid_.cell_bytes()},
                               .body =
                                   [this, step](std::span<const RawView> buffers, Index /*worker*/) {
                                     rule_.write_back(step, buffers[1].row(0), buffers[0]);
                                   },
                               .then = {}});
    }
  }

  Progress progress() {
    const std::lock_guard lock(mutex_);
    return {outcome_.steps, rounds_.tiles_in_oldest_round(), tiling_.size()};
  }

  runtime::Session& session_;
  const RawView grid_;
  Rule& rule_;
  const Plan plan_;
  const bool ghosts_;
  const Tiling tiling_;
  const runtime::Implementations uses_;
  const bool keeps_resident_;
  runtime::Codelet& codelet_;
  std::vector<Buffer> scratch_;  // one a worker

  std::mutex mutex_;  // guards all below, and keeps submissions in the order of `rounds_`
  runtime::TaskGroup* group_ = nullptr;
  std::span<std::unique_ptr<TileData>> tiles_;
  Rounds rounds_;
  Index all_awake_in_ = -1;
  Outcome outcome_;
};

}  // namespace

double overhead_bytes(const Rule& rule, Extent grid, Index cell_bytes, const Plan& plan,
                      const runtime::Session& session) {
  const Tiling tiling(grid, plan.tile, plan.periodic);
  const Extent padded = largest_padded(tiling, plan.halo);
  const Index edge_bytes = 2 * (padded.cells() - tiling.tile().cells()) * cell_bytes;
  const Index handle_bytes = (2 + 2 * Index{kSides.size()}) * runtime::Handle::kOverheadBytes;
  return static_cast<double>(tiling.size()) *
             static_cast<double>(edge_bytes + handle_bytes +
                                 (tiling.size() > 1 ? rule.resident_bytes(padded) : 0)) +
         static_cast<double>(std::min(session.workers(), tiling.size())) *
             static_cast<double>(scratch_bytes(rule, padded, cell_bytes, uses_teams(session, rule, tiling)));
}

Outcome run(runtime::Session& session, RawView grid, Rule& rule, const Plan& plan, const Observer& observer) {
  if (grid.bounds().empty() || Rect::of(plan.tile).empty() || plan.depth < 1 ||
      !fits(plan.halo, Tiling(grid.extent(), plan.tile, plan.periodic).deepest_halos())) {
    throw std::invalid_argument("A plan needs cells, a depth from 1, and a halo no deeper than a tile.");
  }
  if ((plan.periodic.columns || plan.periodic.rows) && rule.exchange() != Exchange::ghost) {
    throw std::invalid_argument("A periodic grid needs ghosts.");
  }
  return Run(session, grid, rule, plan).to_the_end(observer);
}

}  // namespace scree::engine
