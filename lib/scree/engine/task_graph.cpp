// A Simulation as a task graph: epochs, the partitions between them, and the way back to the grid.
#include <fmt/format.h>

#include <mutex>

#include "scree/engine/backend.hpp"
#include "scree/engine/balance.hpp"
#include "scree/engine/epoch.hpp"

namespace scree::engine {
namespace {

class TaskGraph : public Backend {
 public:
  TaskGraph(runtime::Session& session, DistributedView grid, Kernel& kernel, const Plan& plan)
      : grid_(std::move(grid)),
        state_{session, {session, grid_.extent(), grid_.view().cell_bytes(), kernel, plan}},
        balance_(grid_.ranks(), grid_.rank_grid(), tiling_, plan.lazy) {
    state_.scratch.resize(session.workers());
    find_awake_tiles();
    if (session.skips_kernels()) measure_skipped_tasks();
  }
  TaskGraph(const TaskGraph&) = delete;
  TaskGraph& operator=(const TaskGraph&) = delete;
  ~TaskGraph() override { release_tiles(); }

  Outcome advance(Index steps, const Controls& controls) override {
    if (ranks_.several())
      ranks_.check_same_problem(fmt::format("{} for {} steps", setup_.kernel.name(), steps));
    // Another simulation may have used the devices since the last call.
    ranks_.together([this] { state_.setup.prepare_accelerators(session_); });
    const bool on_caller = steps <= setup_.plan.caller_steps && !ranks_.several() &&
                           !setup_.uses.accelerators && session_.listeners().empty();
    used_workers_ = used_workers_ || !on_caller;

    Outcome outcome;
    Controls counting_on{{}, controls.wants_pause};
    if (controls.progress)
      counting_on.progress = [&](const Progress& now) {
        controls.progress({outcome.steps + now.steps, now.awake_tiles, now.tiles});
      };
    while (outcome.steps_taken < steps && !at_rest() && !outcome.paused) {
      partition_if_due();
      const Index left = steps - outcome.steps_taken;
      const Index rounds = next_partition_ - state_.rounds_taken;
      const Index in_epoch = left / setup_.plan.depth > rounds ? rounds * setup_.plan.depth : left;
      const Outcome part = Epoch(state_, in_epoch, counting_on).run(on_caller);
      outcome.steps += part.steps;
      outcome.steps_taken += part.steps_taken;
      outcome.paused = outcome.steps_taken < steps && !at_rest() &&
                       (part.paused || !ranks_.all(!controls.wants_pause || !controls.wants_pause()));
    }
    return outcome;
  }

  bool at_rest() const override { return state_.awake.empty(); }

  void synchronise() override {
    if (!state_.tiles) return;
    ranks_.together([this] { bring_home(state_.tiles->changed()); });
    state_.tiles->copy_changed_to_grid();
  }

  void get(Index row, Index column, std::span<std::byte> cell) override {
    if (!state_.tiles) return grid_.get(row, column, cell);
    const Rect place{column, row, column + 1, row + 1};
    tiling_.for_each_touching(place, [&](Index tile) {
      const RawView to(cell.data(), {1, 1}, 1, setup_.cell_bytes);
      ranks_.together([&] {
        if (state_.tiles->owns(tile)) copy_out(tile, place.relative_to(tiling_.bounds(tile)), to);
      });
      ranks_.broadcast(cell, state_.tiles->owner(tile));
    });
  }

 private:
  void find_awake_tiles() {
    const bool all_are_active = session_.skips_kernels();
    std::mutex mutex;
    std::vector<Rect> regions;
    ranks_.together([&] {
      grid_.for_each_slice(session_, "find_active", [&](Rect slice) {
        tiling_.for_each_touching(slice, [&](Index tile) {
          const Rect part = tiling_.bounds(tile).clipped(slice);
          const Rect active = setup_.kernel.active_region(grid_.view().window(part)).placed_in(part);
          const std::lock_guard lock(mutex);
          if (!active.empty()) regions.push_back(active);
        });
      });
    });
    regions = ranks_.concatenate(regions);
    if (all_are_active) regions = {Rect::of(grid_.extent())};
    state_.active = tiles_near(regions, 0);
    state_.awake = tiles_near(regions, setup_.forms.overflow == nullptr ? setup_.plan.halo.opposite() : 0);
  }

  void measure_skipped_tasks() {
    const std::span<const std::byte> cell(grid_.view().window(grid_.block()).row(0), setup_.cell_bytes);
    for (Index tile = 0; tile < tiling_.size(); tile += tiling_.counts().width) {
      Plan plan = setup_.plan;
      plan.sharing = {setup_.placement_of(tile)};
      // Rows that differ by one are taken for alike.
      if (!setup_.plan.sharing.rows.empty()) plan.tile.height = round_up(tiling_.bounds(tile).height(), 8);
      const bool is_on_cores = plan.sharing.placement != runtime::Placement::accelerators;
      state_.skipped_times.push_back(
          is_on_cores ? simulated_times(session_, setup_.kernel, plan, tiling_.grid(), cell) : CoreTimes{});
    }
  }

  std::vector<Index> tiles_near(std::span<const Rect> regions, Margins margin) const {
    std::vector<bool> is_near(tiling_.size());
    for (const Rect region : regions)
      tiling_.for_each_image(region.grown(margin), [&](Index tile, Rect /*copy*/) { is_near[tile] = true; });
    std::vector<Index> tiles;
    for (Index tile = 0; tile < tiling_.size(); ++tile) {
      if (is_near[tile] && !setup_.is_left_out(tile)) tiles.push_back(tile);
    }
    return tiles;
  }

  void partition_if_due() {
    if (state_.rounds_taken < next_partition_) return;
    if (!ranks_.several()) {
      take_tiles({});
      next_partition_ = INT64_MAX;
      return;
    }
    if (state_.tiles) balance_.learn(std::move(state_.work));
    state_.work.assign(tiling_.size(), 0);
    const std::vector<Index>& owners = balance_.partition(state_.active);
    next_partition_ = state_.rounds_taken + balance_.rounds();
    if (state_.tiles && state_.tiles->owners() == owners) return;
    synchronise();
    release_tiles();
    take_tiles(owners);
    state_.transfers.emplace(ranks_, setup_, *state_.tiles);
  }

  void take_tiles(std::vector<Index> owners) {
    const ReadOnlyCells* read_only = setup_.forms.read_only;
    state_.tiles.emplace(grid_, read_only != nullptr ? read_only->grid : nullptr, setup_, std::move(owners),
                         !session_.skips_kernels());
    ranks_.together([this] {
      state_.places.emplace(session_, grid_, setup_, *state_.tiles);
      state_.tiles->prepare(session_, state_.awake);
    });
  }

  // Unregistering a handle may need the workers, which sleep unless a task group exists.
  void release_tiles() {
    const runtime::TaskGroup awake(session_, !used_workers_);
    state_.transfers.reset();
    state_.tiles.reset();
    state_.places.reset();
  }

  // Brings these tiles' memory at home up to date. They stay on their devices, and in their kernel's layout.
  void bring_home(std::span<const Index> tiles) {
    const auto is_resident = [this](Index tile) {
      return state_.tiles->data(tile).has_resident() && setup_.forms.resident->has_stale_bodies();
    };
    if (!setup_.uses.accelerators && std::none_of(tiles.begin(), tiles.end(), is_resident)) return;
    runtime::TaskGroup group(session_, !used_workers_);
    std::vector<const runtime::Handle*> bodies;
    for (const Index tile : tiles) {
      is_resident(tile) ? submit_write_back(group, tile) : bodies.push_back(&state_.tiles->data(tile).body());
    }
    group.copy_home(bodies);
    group.wait();
  }

  void submit_write_back(runtime::TaskGroup& group, Index tile) {
    const TileStep step = setup_.step_of(tile);
    TileData& data = state_.tiles->data(tile);
    const auto body = [this, step](std::span<const RawView> buffers, Index /*worker*/) {
      setup_.forms.resident->write_back(step, buffers[1].row(0), buffers[0]);
    };
    runtime::Task task{.accesses = {{&data.body(), runtime::Mode::read_write},
                                    {&data.resident(), runtime::Mode::read_write}},
                       .footprint = {magnitude(step.owned.extent().cells()), setup_.cell_bytes},
                       .body = body,
                       .then = {},
                       .tile = tiling_.bounds(tile),
                       .grid = tiling_.grid(),
                       .work = static_cast<double>(step.owned.extent().cells())};
    if (session_.skips_kernels()) {
      task.body = [](auto /*buffers*/, Index /*worker*/) {};
      task.simulated.skipped_seconds =
          task.work * state_.skipped_times[tile / tiling_.counts().width].write_back;
    }
    group.wait_for_fewer_than(kInFlightPerWorker * session_.workers());
    group.submit(session_.codelet(setup_.kernel.name() + "_write_back"), std::move(task));
  }

  // From a device, only that window moves.
  void copy_out(Index tile, Rect window, RawView to) {
    const runtime::Handle& body = state_.tiles->data(tile).body();
    const std::optional<Index> worker = body.worker_with_newer_copy();
    if (!worker) {
      bring_home({&tile, 1});
      return copy_cells(body.home().window(window), to);
    }
    runtime::TaskGroup group(session_);
    const runtime::Handle copy(to);
    group.submit(
        session_.codelet("read_cells", {.accelerators = true}),
        {.accesses = {{&body, runtime::Mode::read}, {&copy, runtime::Mode::write}},
         .footprint = {setup_.cell_bytes},
         .body = [window](std::span<const RawView> buffers,
                          Index /*worker*/) { copy_cells(buffers[0].window(window), buffers[1]); },
         .then = {},
         .device_body = [window](std::span<const device::View> buffers,
                                 device::Queue& queue) { queue.copy(buffers[0].window(window), buffers[1]); },
         .worker = worker});
    group.wait();
  }

  const DistributedView grid_;
  GraphState state_;
  runtime::Session& session_ = state_.session;
  const runtime::Ranks& ranks_ = grid_.ranks();
  const TaskSetup& setup_ = state_.setup;
  const Tiling& tiling_ = setup_.tiling;
  Balance balance_;
  Index next_partition_ = 0;  // the round at which it is due
  bool used_workers_ = false;
};

}  // namespace

std::unique_ptr<Backend> make_task_graph(runtime::Session& session, const DistributedView& grid,
                                         Kernel& kernel, const Plan& plan) {
  return std::make_unique<TaskGraph>(session, grid, kernel, plan);
}

}  // namespace scree::engine
