#include "scree/engine/rehearsal.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <utility>

#include "scree/engine/tile_store.hpp"
#include "scree/engine/tile_task.hpp"
#include "scree/runtime/simulator.hpp"
#include "scree/runtime/stopwatch.hpp"

namespace scree::engine {
namespace {

void fill(RawView cells, std::span<const std::byte> cell) {
  for (Index column = 0; column < cells.width(); ++column)
    std::ranges::copy(cell, cells.row(0) + column * cells.cell_bytes());
  for (Index row = 1; row < cells.height(); ++row)
    std::memcpy(cells.row(row), cells.row(0), cells.row_bytes());
}

// As many tiles as take that many bytes, so that they leave the caches as they would in the whole grid. Most
// of them have neighbours where the grid's do.
Extent part_to_rehearse(Extent grid, Extent tile, Index cell_bytes, double bytes) {
  const Extent all = Tiling(grid, tile).counts();
  const auto tiles = static_cast<Index>(bytes / static_cast<double>(tile.cells() * cell_bytes));
  const Index across = std::min(all.width, std::max<Index>(2, std::llround(std::sqrt(tiles))));
  const Index down = std::min(all.height, std::max<Index>(2, tiles / across));
  return {std::min(grid.width, across * tile.width), std::min(grid.height, down * tile.height)};
}

// In the workspace, behind the kernel's part, by doubling the first row.
device::View enqueue_filled(device::Queue& queue, Index offset, Extent extent,
                            std::span<const std::byte> cell) {
  const RawGrid row({extent.width, 1}, std::ssize(cell));
  fill(row.view(), cell);
  queue.send({row.view().row(0), row.view().row(1)}, offset);
  const device::View cells{nullptr, offset, extent, extent.width, std::ssize(cell)};
  for (Index done = 1; done < extent.height; done *= 2) {
    const Index more = std::min(done, extent.height - done);
    queue.copy(cells.window({0, 0, extent.width, more}), cells.window({0, done, extent.width, done + more}));
  }
  return cells;
}

// A few tiles of a plan, on cells of their own.
class Rehearsal {
 public:
  Rehearsal(const runtime::Session& session, Kernel& kernel, const Plan& plan, Extent grid,
            std::span<const std::byte> cell, double bytes)
      : cells_(part_to_rehearse(grid, plan.tile, std::ssize(cell), bytes), std::ssize(cell)),
        cell_(cell),
        setup_(session, cells_.extent(), std::ssize(cell), kernel, plan) {
    const ReadOnlyCells* read_only = setup_.forms.read_only;
    if (read_only == nullptr) return;
    read_only_.emplace(RawGrid(cells_.extent(), std::ssize(read_only->usual_cell)));
    fill(read_only_->view(), read_only->usual_cell);
  }

  Index size() const { return setup_.tiling.size(); }

  // Runs that many tasks, and returns the seconds for an update.
  double run(Index tasks) {
    double took = 0;
    double done = 0;
    // So small a part may come to rest long before the whole grid would, and then take no time.
    const Index side = std::min(cells_.extent().width, cells_.extent().height);
    const Index busy_steps = std::max<Index>(1024, side * side / 16);
    const Index steps = std::min(setup_.plan.depth, busy_steps);
    for (; tasks > 0; --tasks, ++next_) {
      if (!tiles_ || (next_ / size() + 1) * steps > busy_steps) start_again();
      TileTask task(setup_, next_ % size());
      task.step.steps = steps;
      std::vector<RawView> buffers;
      for (const runtime::Access& access : task.claim_buffers(*tiles_, next_ / size()))
        buffers.push_back(access.handle->home());
      took += runtime::processor_seconds([&] { task.run(buffers, scratch_.data()); });
      done += updates_in(task.step);
    }
    seconds += took;
    updates += done;
    return took / done;
  }

  // Returns the seconds for a cell.
  double write_back() {
    const auto write = [this] {
      for (Index tile = 0; tile < size(); ++tile) {
        if (TileData& data = tiles_->data(tile); data.has_resident())
          setup_.forms.resident->write_back(setup_.step_of(tile), data.resident().home().row(0),
                                            data.body().home());
      }
    };
    return runtime::processor_seconds(write) / static_cast<double>(cells_.extent().cells());
  }

  // Of all its tasks so far.
  double seconds = 0;
  double updates = 0;

 private:
  void start_again() {
    fill(cells_.view(), cell_);
    tiles_.emplace(whole_, read_only_ ? &*read_only_ : nullptr, setup_, std::vector<Index>(), true);
    for (Index tile = 0; tile < size(); ++tile) tiles_->data(tile);
    next_ = 0;
  }

  const RawGrid cells_;
  const std::span<const std::byte> cell_;
  const DistributedView whole_{cells_.view(), {}};
  const TaskSetup setup_;
  std::optional<DistributedGrid> read_only_;
  std::optional<TileStore> tiles_;
  const Buffer scratch_{setup_.scratch_bytes(setup_.largest_padded)};
  Index next_ = 0;
};

double median_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

// Small tiles of one size for all of a kernel's deep plans. Any other plan is its own yardstick.
Plan yardstick_for(Plan plan, Extent grid, Index cell_bytes) {
  constexpr Index kDepth = 16;
  const bool is_lone = plan.tile == grid && plan.halo.top >= kDepth;
  if (plan.depth < kDepth || (plan.halo.top < plan.depth && !is_lone)) return plan;
  plan.tile = {std::min(grid.width, std::max<Index>(512, 2048 / cell_bytes)),
               std::min<Index>(grid.height, 256)};
  plan.halo = divide_up(plan.halo.top, plan.depth) * kDepth;
  plan.depth = kDepth;
  plan.sharing = {runtime::Placement::cpu};
  return plan;
}

std::string key_of(Kernel& kernel, const Plan& plan, Extent grid, std::size_t cell_bytes) {
  const Extent counts = Tiling(grid, plan.tile).counts();
  return fmt::format("{} in {}x{} tiles of {}x{} cells of {} bytes, {} deep{}", kernel.name(),
                     std::min<Index>(counts.width, 2), std::min<Index>(counts.height, 2), plan.tile.width,
                     plan.tile.height, cell_bytes, plan.depth,
                     plan.sharing.placement == runtime::Placement::cpu ? "" : ", beside a device");
}

}  // namespace

double rehearse_on_core(const runtime::Session& session, Kernel& kernel, const Plan& plan, Extent grid,
                        std::span<const std::byte> cell) {
  Rehearsal tiles(session, kernel, plan, grid, cell, 0);
  tiles.run(tiles.size());
  return tiles.run(tiles.size());
}

// A processor's speed drifts with its neighbours' load, by far more than the differences between tiles. So
// each kernel's yardstick is timed once, and all other tiles by turns with it.
CoreTimes simulated_times(const runtime::Session& session, Kernel& kernel, Plan plan, Extent grid,
                          std::span<const std::byte> cell) {
  constexpr double kSeconds = 1;
  constexpr double kBytes = 128 << 20;  // beyond the caches
  const Index cell_bytes = std::ssize(cell);
  plan.diagonal = false;
  // A taller tile gains nothing more from its height, and would be slow to measure.
  constexpr Index kMostBytes = Index{32} << 20;
  plan.tile.height = std::min(
      plan.tile.height, std::max(16 * plan.halo.top, divide_up(kMostBytes, plan.tile.width * cell_bytes)));
  const auto measure = [&] {
    const Plan small = yardstick_for(plan, grid, cell_bytes);
    Rehearsal yardstick(session, kernel, small, grid, cell, 0);
    const auto time_yardstick = [&yardstick] {
      // The other tiles have pushed it out of the caches.
      yardstick.run(yardstick.size());
      return yardstick.run(yardstick.size());
    };
    const double usual = runtime::measured("yardstick: " + key_of(kernel, small, grid, cell.size()), [&] {
      std::vector<double> times;
      while (times.empty() || yardstick.seconds < kSeconds) times.push_back(time_yardstick());
      return std::vector{median_of(times)};
    })[0];

    runtime::warm_free_memory();
    Rehearsal tiles(session, kernel, plan, grid, cell, kBytes);
    const auto time_rounds = [&](double until) {
      constexpr double kTurnSeconds = 20e-3;
      double seconds = 0;
      Index tasks = 0;
      const double done = tiles.updates;
      for (double before = time_yardstick();
           tasks % tiles.size() != 0 || tasks == 0 || tiles.seconds < until;) {
        const double began = tiles.seconds;
        do {
          tiles.run(1);
        } while (++tasks % tiles.size() != 0 && tiles.seconds < began + kTurnSeconds);
        const double after = time_yardstick();
        seconds += (tiles.seconds - began) * usual / std::midpoint(std::exchange(before, after), after);
      }
      return seconds / (tiles.updates - done);
    };
    const double first = time_rounds(0);
    const double later = time_rounds(tiles.seconds + kSeconds);
    return std::vector{first, later, tiles.write_back()};
  };
  const std::vector<double> times = runtime::measured(key_of(kernel, plan, grid, cell.size()), measure);
  return {times.at(0), times.at(1), times.at(2)};
}

double rehearse_on_accelerators(const runtime::Session& session, TaskSetup& setup,
                                std::span<const std::byte> cell, Index steps, Index repeats) {
  TileStep step = setup.step_of(middle_tile(setup.tiling));
  step.steps = steps;
  const Extent extent = step.padded.extent();
  DeviceForm& form = *setup.forms.device;
  const Index spare = round_up(form.device_workspace_bytes(extent, setup.cell_bytes), 256);
  const Index more_spare = round_up(spare + extent.cells() * setup.cell_bytes, 256);
  if (!session.prepare(form.program(), more_spare + extent.cells() * setup.read_only_bytes(), 0))
    return HUGE_VAL;

  runtime::TaskGroup group(session);
  const runtime::Stopwatch stopwatch;
  for (Index worker = 0; worker < session.workers(); ++worker) {
    if (session.memory_of(worker) == 0) continue;
    // A launch's results must have somewhere to go until the device is done.
    const auto launches = std::make_shared<std::vector<DeviceLaunch>>();
    const auto enqueue = [&, launches](std::span<const device::View> /*buffers*/, device::Queue& queue) {
      const device::View cells = enqueue_filled(queue, spare, extent, cell);
      TileStep own = step;
      if (const ReadOnlyCells* read_only = setup.forms.read_only)
        own.read_only_on_device = enqueue_filled(queue, more_spare, extent, read_only->usual_cell);
      for (Index repeat = 0; repeat < repeats; ++repeat) {
        // Twice, since a task also copies its tile back.
        for (int copy = 0; copy < 2; ++copy)
          queue.copy(cells, {nullptr, 0, extent, extent.width, cells.cell_bytes});
        launches->push_back(form.enqueue(own, setup.cell_bytes, queue));
      }
    };
    runtime::Task task{.accesses = {},
                       .footprint = {extent.width, extent.height, steps, repeats},
                       .body = [](auto /*buffers*/, Index /*worker*/) {},
                       .then = {},
                       .device_body = enqueue,
                       .worker = worker,
                       .placement = runtime::Placement::accelerators,
                       .simulated = setup.simulated_cost(step)};
    task.simulated.core_seconds *= static_cast<double>(repeats);
    group.submit(session.codelet(setup.kernel.name() + "_trial", {.accelerators = true}), std::move(task));
  }
  group.wait();
  return stopwatch.seconds() / static_cast<double>(repeats);
}

}  // namespace scree::engine
