#include "scree/engine/planner.hpp"

#include <cmath>
#include <vector>

namespace scree::engine {
namespace {

// Measured with StarPU 1.3 and Open MPI on one host.
constexpr double kTaskSeconds = 40e-6;     // to submit, schedule and finish a task with eight neighbours
constexpr double kMessageSeconds = 80e-6;  // more, if they are on other ranks
constexpr double kWakeSeconds = 200e-6;    // to wake the workers, run a task on each and put them to sleep

constexpr double kLatenciesInRound = 3;
constexpr double kNetworkBytesASecond = 5e9;
constexpr double kUsableCache = 0.85;
// A round waits for its slowest worker. That costs about this share of a tile, if each has few.
constexpr double kStraggling = 0.05;
constexpr Index kTilesThatEvenOut = 4;
constexpr Index kManyWorkers = 8;
// The model is not exact enough to prefer smaller tiles for less.
constexpr double kLeastGain = 0.995;

// A processor with a small second-level cache or a fast third is built to work from the third. A window slows
// again once it outgrows a core's share of that. Measured on Zen 3, Zen 4 and Skylake.
double out_of_cache_factor(double window_bytes, const Hardware& hardware) {
  const double caches = window_bytes / real(hardware.l2_bytes);
  if (caches <= kUsableCache) return 1;
  const bool is_small = hardware.l2_bytes <= Index{512} << 10;
  const double share = hardware.has_fast_l3 && !is_small ? 3 : 8;
  return (is_small || hardware.has_fast_l3 ? 1.1 : 1.5) * (caches > share ? 1.25 : 1);
}

// The cells that halos add to the most surrounded tile along an axis.
// `first` and `last` say whether halos reach beyond its two ends.
Index halo_cells(Index tiles, bool first, bool last, Index before, Index after) {
  if (tiles == 1) return (first ? before : 0) + (last ? after : 0);
  return tiles > 2 || first || last ? before + after : std::max(before, after);
}

// Equal parts of a side, fewest first. They come in multiples of `blocks`, so that no tile need change ranks.
std::vector<Index> sides_to_try(Index length, Index largest, Index smallest, Index blocks,
                                bool may_stay_whole) {
  const Index unit = length / blocks >= smallest ? blocks : 1;
  const Index fewest = std::max<Index>(1, std::llround(real(length) / real(largest)));
  std::vector<Index> sides;
  if (fewest == 1 && unit > 1 && may_stay_whole) sides.push_back(length);
  Index parts = round_up(fewest, unit);
  do {
    sides.push_back(divide_up(length, parts));
    parts += round_up(1 + parts / 32, unit);
  } while (parts <= length && divide_up(length, parts) >= smallest);
  return sides;
}

class Planner {
 public:
  Planner(const KernelProfile& kernel, const PlanRequest& request, const Hardware& hardware)
      : kernel_(kernel), request_(request), hardware_(hardware) {}

  Choice choose() {
    const auto [width, height] = request_.grid;
    const bool is_free = !request_.tile_width && !request_.tile_height && !request_.depth;
    const auto caller_steps = is_free && hardware_.has_cpu && request_.rank_grid.cells() == 1
                                  ? static_cast<Index>(kWakeSeconds * rate_ / real(request_.grid.cells()))
                                  : 0;
    if (request_.steps <= caller_steps) {
      try_tile(request_.grid);
    } else {
      const bool is_small = request_.grid.cells() < kernel_.always_shared_cells;
      const auto widths = sides_to_try(width, kernel_.largest.width, kernel_.smallest.width,
                                       request_.rank_grid.width, is_small);
      const auto heights = sides_to_try(height, kernel_.largest.height, kernel_.smallest.height,
                                        request_.rank_grid.height, is_small);
      for (const Index tile_width : request_.tile_width ? std::vector{*request_.tile_width} : widths) {
        for (const Index tile_height : request_.tile_height ? std::vector{*request_.tile_height} : heights)
          try_tile(
              {request_.tile_width ? tile_width : round_up(tile_width, kernel_.width_multiple), tile_height});
      }
      for (const Index side : request_.allows_diagonal ? heights : std::vector<Index>())
        try_tile({round_up(side, kernel_.width_multiple), round_up(side, kernel_.width_multiple)}, true);
    }
    best_.caller_steps = caller_steps;
    return best_;
  }

 private:
  void try_tile(Extent tile, bool diagonal = false) {
    const Tiling tiling(request_.grid, tile, wraps_);
    const auto by_time = static_cast<Index>(kernel_.task_seconds * rate_ / real(tiling.tile().cells()));
    const Index longest =
        std::min({request_.depth.value_or(whole_passes(std::max(kernel_.usual_depth, by_time))),
                  kernel_.deepest, std::max<Index>(request_.steps, 1)});
    const Index allowed =
        request_.depth ? deepest_within(tiling, 1)
                       : whole_passes(deepest_within(tiling, kernel_.halos_in_tile, kernel_.widest_halo));
    const bool is_padded = padded(tiling, 1) != tiling.tile();
    const double to_beat = kLeastGain * least_;
    for (Index pass = std::clamp<Index>(allowed, 1, longest); pass > 0; pass = next_shorter(pass)) {
      const Index depth = is_padded ? pass : request_.depth ? longest : longest / pass * pass;
      if (const double seconds = step_seconds(tiling, pass, depth, diagonal);
          seconds < std::min(to_beat, least_)) {
        least_ = seconds;
        best_ = {.tile = tiling.tile(),
                 .depth = depth,
                 .pass = pass,
                 .diagonal = diagonal,
                 .step_seconds = seconds};
      }
      if (request_.depth && is_padded) break;
    }
  }

  // The most steps whose halo fits so many times into a tile, and is at most `widest`.
  Index deepest_within(const Tiling& tiling, Index times, Index widest = INT64_MAX) const {
    const auto along = [&](Index side, Index reach) {
      return side == INT64_MAX || reach == 0
                 ? INT64_MAX
                 : (std::min(side / times, widest) / reach - kernel_.spare_reach) * kernel_.steps_per_reach;
    };
    const Margins reach = kernel_.reach;
    const auto& [left, top, right, bottom] = request_.boundaries;
    // A mirror's image is taken from the grid, without the cells on its axis.
    const Index across =
        has_halo(left) || has_halo(right) ? request_.grid.width - (wraps_.columns ? 0 : 1) : INT64_MAX;
    const Index down =
        has_halo(top) || has_halo(bottom) ? request_.grid.height - (wraps_.rows ? 0 : 1) : INT64_MAX;
    return std::min(along(std::min(tiling.deepest_halos().left, across), std::max(reach.left, reach.right)),
                    along(std::min(tiling.deepest_halos().top, down), std::max(reach.top, reach.bottom)));
  }

  bool has_halo(BoundaryKind side) const {
    return side == BoundaryKind::periodic || (kernel_.is_symmetric && is_mirror(side));
  }

  Index whole_passes(Index steps) const {
    return steps < kernel_.depth_multiple ? steps : steps - steps % kernel_.depth_multiple;
  }
  Index next_shorter(Index pass) const {
    return pass > kernel_.depth_multiple
               ? std::max(kernel_.depth_multiple, whole_passes(pass - divide_up(pass, 6)))
               : pass / 2;
  }

  Extent padded(const Tiling& tiling, Index pass) const {
    const Margins halo = kernel_.halo(pass);
    const auto& [left, top, right, bottom] = request_.boundaries;
    const auto [across, down] = tiling.counts();
    return {tiling.tile().width + halo_cells(across, has_halo(left), has_halo(right), halo.left, halo.right),
            tiling.tile().height + halo_cells(down, has_halo(top), has_halo(bottom), halo.top, halo.bottom)};
  }

  // For all of a rank's edges of one round.
  double exchange_seconds(Index pass) const {
    const Margins halo = kernel_.halo(pass);
    const auto [across, down] = request_.rank_grid;
    const Index cells =
        halo_cells(across, false, false, halo.left, halo.right) * (request_.grid.height / down) +
        halo_cells(down, false, false, halo.top, halo.bottom) * (request_.grid.width / across);
    return kLatenciesInRound * hardware_.latency + real(cells * kernel_.cell_bytes) / kNetworkBytesASecond;
  }

  // The time for one step of the whole grid.
  double step_seconds(const Tiling& tiling, Index pass, Index depth, bool diagonal) const {
    const Extent tile = tiling.tile();
    const auto [width, height] = padded(tiling, pass);
    const double mean_width = kernel_.drops_columns ? real(width + tile.width) / 2 : real(width);
    const double mean_height = kernel_.drops_rows ? real(height + tile.height) / 2 : real(height);
    const double window = real(width * kernel_.window_bytes_per_cell) *
                          real(std::min(height, kernel_.window_rows + pass * kernel_.window_rows_per_step));
    const double a_step = (mean_width + kernel_.row_cost) * mean_height *
                          (hardware_.has_cpu && window > 0 ? out_of_cache_factor(window, hardware_) : 1);
    const double a_pass =
        kernel_.load_cost * real(width * height) + kernel_.edge_cost * real(width * height - tile.cells());
    const bool sends = width * height > tile.cells() && tiling.size() > 1 && request_.rank_grid.cells() > 1;
    const Index tiles = diagonal ? (tiling.size() + tiling.counts().width) / 2 : tiling.size();
    const Index in_turn = divide_up(tiles, hardware_.shares);
    // Where many workers share a lazy run, rounds overlap, and part of the time some tiles sleep.
    const double each = real(tiles) / real(hardware_.shares);
    const double turns = kernel_.busy_share < 1 && hardware_.shares >= kManyWorkers
                             ? (std::max(1.0, each) + std::max(1.0, kernel_.busy_share * each)) / 2
                             : real(in_turn);
    const double waiting = tiling.size() > 1 && hardware_.shares > 1
                               ? kStraggling / real(std::min(in_turn, kTilesThatEvenOut))
                               : 0;
    // While a tile waits for its edges, a worker gets on with others. An accelerator has such tiles only
    // between its first row and its last.
    const Index devices = hardware_.has_cpu ? 0 : hardware_.shares / request_.rank_grid.cells();
    const bool hides_copies =
        devices < 2 || tiling.counts().height >= 3 * devices * request_.rank_grid.height;
    const double copying =
        hides_copies ? 0
                     : 2 * real((width * height - tile.cells()) * kernel_.cell_bytes) / hardware_.bandwidth;
    const double a_task = kTaskSeconds + copying +
                          (sends ? kMessageSeconds + exchange_seconds(pass) / real(in_turn * in_turn) : 0);
    const double filled =
        hardware_.has_cpu ? 1 : std::min(1.0, std::sqrt(real(tile.cells()) / real(kernel_.device_cells)));
    return ((a_step + a_pass / real(pass)) / (rate_ * filled) + a_task / real(depth)) * turns * (1 + waiting);
  }

  const KernelProfile& kernel_;
  const PlanRequest& request_;
  const Hardware& hardware_;
  const Periodic wraps_ = periodic_axes(request_.boundaries);
  const double rate_ = kernel_.rate * (hardware_.has_cpu ? 1 : hardware_.device_speed);
  Choice best_;
  double least_ = HUGE_VAL;
};

}  // namespace

Margins KernelProfile::halo(Index depth) const {
  const Index times = divide_up(depth, steps_per_reach) + spare_reach;
  return {times * reach.left, times * reach.top, times * reach.right, times * reach.bottom};
}

KernelProfile KernelProfile::on_device(Extent largest_tile, double loading) const {
  KernelProfile device = *this;
  device.largest = largest_tile;
  device.load_cost = loading;
  device.row_cost = device.edge_cost = 0;
  device.drops_rows = device.drops_columns = true;
  return device;
}

Hardware hardware_of(const runtime::Session& session) {
  // A lower one is within the cost of a message, and would only make plans differ from run to run.
  constexpr double kLeastLatency = 50e-6;
  return {.shares = session.shares(),
          .l2_bytes = session.machine().l2_bytes,
          .has_cpu = session.cpu_workers() > 0,
          .latency = session.latency() > kLeastLatency ? session.latency() : 0,
          .has_fast_l3 = session.machine().has_fast_l3};
}

Choice choose_tiles(const KernelProfile& kernel, const PlanRequest& request, const Hardware& hardware) {
  return Planner(kernel, request, hardware).choose();
}

}  // namespace scree::engine
