#include "scree/engine/workload.hpp"

#include <fmt/format.h>

#include <cmath>

#include "scree/engine/rehearsal.hpp"
#include "scree/engine/sharing.hpp"
#include "scree/runtime/simulator.hpp"

namespace scree::engine {
namespace {

using runtime::Placement;

// A job that the cores finish sooner is not worth the trials.
constexpr double kLongJobSeconds = 0.4;

class Trials {
 public:
  Trials(const runtime::Session& session, const Workload& workload, const PlanRequest& request)
      : session_(session), workload_(workload), grid_(request.grid), boundaries_(request.boundaries) {
    one_core_ =
        choose_tiles(workload.on_cpu, {.grid = grid_, .boundaries = boundaries_},
                     {.l2_bytes = session.machine().l2_bytes, .has_fast_l3 = session.machine().has_fast_l3});
  }

  // Updates a second.
  double core_rate(bool is_charged = true) const {
    constexpr double kTaskSeconds = 1.5e-3;
    const KernelProfile& kernel = workload_.on_cpu;
    const Index width = one_core_.tile.width;
    const Index depth = std::min({one_core_.pass, kernel.usual_depth, Index{32}});
    const Index rows = std::max({static_cast<Index>(kTaskSeconds * kernel.rate / real(width * depth)),
                                 2 * kernel.halo(depth).top, Index{1}});
    // The simulator's rate defines its GPU's, so it is that of a core's own tiles. It charges the short
    // trial.
    const Trial trial =
        runtime::is_simulated()
            ? trial_for(kernel, one_core_.tile, std::min(one_core_.pass, kernel.usual_depth), Placement::cpu)
            : trial_for(kernel, {width, rows}, depth, Placement::cpu);
    const auto measure = [&]() -> std::vector<double> {
      constexpr Index kTasks = 8;
      const std::span cell(workload_.busy_cell);
      if (!runtime::is_simulated())
        return {1 / rehearse_on_core(session_, *trial.kernel, trial.plan, grid_, cell)};
      const double seconds = simulated_times(session_, *trial.kernel, trial.plan, grid_, cell).later;
      if (is_charged) runtime::charge(real(kTasks * width * rows * depth) * seconds);
      return {1 / seconds};
    };
    return agreed(fmt::format("{} on a core, {} wide, {} deep, {}", trial.kernel->name(),
                              trial.plan.tile.width, trial.plan.depth, workload_.busy_cell.size()),
                  measure)[0];
  }

  // The profiles, with measured rates. A device's is 0 if none can run the kernel.
  KernelProfile on_cpu() const {
    KernelProfile kernel = workload_.on_cpu;
    kernel.rate *= core_rate() * one_core_.step_seconds / real(grid_.cells());
    return kernel;
  }

  KernelProfile on_device() const {
    KernelProfile kernel = workload_.on_device;
    const Trial trial = device_trial(kernel.device_cells);
    const double rate = core_rate();
    const std::vector<double>& figures =
        agreed(fmt::format("{} {}x{} {}", trial.kernel->name(), trial.plan.tile.width, trial.plan.tile.height,
                           workload_.busy_cell.size()),
               [&] { return time_device(rate); });
    kernel.rate = figures[0];
    kernel.load_cost = figures[1];
    return kernel;
  }

 private:
  // The first rank's figures, since all must make the same plan.
  const std::vector<double>& agreed(const std::string& key,
                                    const std::function<std::vector<double>()>& measure) const {
    const runtime::Ranks& ranks = session_.ranks();
    return session_.measurement(fmt::format("{} on {} ranks", key, ranks.count()), [&] {
      std::vector<double> figures;
      ranks.together([&] { figures = measure(); });
      ranks.broadcast(std::span(figures));
      return figures;
    });
  }

  Trial trial_for(const KernelProfile& kernel, Extent tile, Index depth, Placement placement) const {
    Choice choice = choose_tiles(kernel,
                                 {.grid = grid_,
                                  .boundaries = boundaries_,
                                  .tile_width = tile.width,
                                  .tile_height = tile.height,
                                  .depth = depth},
                                 {});
    choice.sharing.placement = placement;
    return workload_.trial(choice);
  }

  // As square as the grid allows.
  Trial device_trial(Index cells) const {
    const KernelProfile& kernel = workload_.on_device;
    const Index height = std::min<Index>(grid_.height, std::llround(std::sqrt(cells)));
    const Index width = std::min(grid_.width, std::max(cells / height, kernel.halo(1).right));
    return trial_for(kernel, {width, divide_up(cells, width)}, std::min<Index>(kernel.usual_depth, 64),
                     Placement::accelerators);
  }

  // Its rate on a tile that fills it, and its cost of loading a cell. A small tile goes first, since a slow
  // device would take seconds for a large one.
  std::vector<double> time_device(double core_rate) const {
    constexpr Index kSmaller = 64;
    constexpr double kSlowSeconds = 2e-3;
    constexpr double kEnoughSeconds = 3e-3;
    const Index full = workload_.on_device.device_cells;
    for (const Index cells : {full / kSmaller, full}) {
      Trial trial = device_trial(cells);
      trial.plan.sharing.core_rate = core_rate;
      TaskSetup setup(session_, grid_, std::ssize(workload_.busy_cell), *trial.kernel, trial.plan);
      if (!setup.uses.accelerators) return {0, 0};
      const auto time = [&](Index steps, Index repeats) {
        return rehearse_on_accelerators(session_, setup, workload_.busy_cell, steps, repeats);
      };
      const Index depth = trial.plan.depth;
      TileStep step = setup.step_of(middle_tile(setup.tiling));
      step.steps = 1;
      // The first launch loads the kernel.
      if (cells < full && std::isinf(time(1, 1))) return {0, 0};
      const double once = time(depth, 1);
      if (once > kSlowSeconds * (cells < full ? 1 : kSmaller) || (cells == full && depth < 2))
        return {updates_in(step) * real(depth) / once, 0};
      if (cells < full) continue;

      const Index repeats = std::clamp<Index>(std::llround(kEnoughSeconds / once), 1, 64);
      const double deep = time(depth, repeats);
      const double a_step = std::clamp((deep - time(depth / 2, repeats)) / real(depth - depth / 2),
                                       deep / real(8 * depth), deep / real(depth));
      const double filled = std::min(1.0, std::sqrt(real(step.owned.extent().cells()) / real(full)));
      return {updates_in(step) / a_step / filled, deep / a_step - real(depth)};
    }
    return {0, 0};
  }

  const runtime::Session& session_;
  const Workload& workload_;
  const Extent grid_;
  const BoundaryKinds boundaries_;
  Choice one_core_;
};

Choice choose_for(const runtime::Session& session, const Workload& workload, const PlanRequest& request) {
  const Index ranks = session.ranks().count();
  const Hardware all = hardware_of(session);
  if (!session.has_accelerators()) return choose_tiles(workload.on_cpu, request, all);
  // Ranks may have different workers, but must make the same plan.
  const Index accelerators = session.ranks().of_first(session.workers() - session.cpu_workers());
  Hardware devices{.shares = accelerators * ranks,
                   .has_cpu = false,
                   .latency = all.latency,
                   .memory_bytes = -session.ranks().maximum(-session.accelerator_bytes()),
                   .bandwidth = session.ranks().of_first(session.accelerator_bandwidth())};
  if (session.cpu_workers() == 0) return choose_device_tiles(workload.on_device, request, devices);
  if (request.tile_width || request.tile_height) return choose_tiles(workload.on_cpu, request, all);

  Hardware cores = all;
  cores.shares = std::max(ranks, session.all_workers() - accelerators * ranks);
  Choice on_cores = choose_tiles(workload.on_cpu, request, session.scheduler_was_chosen() ? all : cores);
  on_cores.sharing.placement = session.scheduler_was_chosen() ? Placement::anywhere : Placement::cpu;
  const double steps = std::min(workload.steps, real(request.steps));
  if (!workload.trial || on_cores.step_seconds * steps < kLongJobSeconds) return on_cores;

  const Trials trials(session, workload, request);
  const KernelProfile on_device = trials.on_device();
  if (on_device.rate == 0) return on_cores;
  cores.shares /= ranks;
  devices.shares = accelerators;
  devices.device_speed = 1;
  return share_tiles(trials.on_cpu(), on_device, request, {cores, devices, session.scheduler_was_chosen()},
                     steps);
}

}  // namespace

Choice plan_tiles(const runtime::Session& session, const Workload& workload, const PlanRequest& request) {
  Choice choice = choose_for(session, workload, request);
  // A simulated GPU's speed is given in cores.
  if (runtime::is_simulated() && session.has_accelerators() && workload.trial &&
      choice.sharing.placement != Placement::cpu)
    choice.sharing.core_rate = Trials(session, workload, request).core_rate(false);
  return choice;
}

}  // namespace scree::engine
