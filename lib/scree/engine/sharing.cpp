#include "scree/engine/sharing.hpp"

#include <cmath>

namespace scree::engine {
namespace {

using runtime::Placement;

constexpr double kUsableMemory = 0.7;
// The model is not exact enough to bring in a second kind of worker for less.
constexpr double kLeastGainOfSharing = 0.97;
// Of the rows that the cores should manage: how many are theirs alone, and how many more may go either way.
constexpr double kCoresOwn = 0.95;
constexpr double kContested = 0.1;
// With one tile each, a core that took a contested tile too would hold up all the others.
constexpr Index kTilesForCore = 2;

Hardware on_all_ranks(Hardware hardware, const PlanRequest& request) {
  hardware.shares *= request.rank_grid.cells();
  return hardware;
}

void add_rows(std::vector<Sharing::Row>& rows, Index height, Index tile_height, Placement placement) {
  const Index count = divide_up(height, tile_height);
  for (Index row = 0; row < count; ++row)
    rows.push_back({height * (row + 1) / count - height * row / count, placement});
}

// In each rank's block, the accelerators get the upper rows in tall tiles, and the cores the rest in short
// ones. Both have one width and one depth.
class Split {
 public:
  Split(const KernelProfile& on_cpu, const KernelProfile& on_device, const PlanRequest& request,
        const MixedHardware& hardware, double steps)
      : on_cpu_(on_cpu), on_device_(on_device), request_(request), hardware_(hardware), steps_(steps) {}

  // The cores' taste in tiles is narrow and shallow, so this tries wider and deeper ones too.
  std::optional<Choice> choose() {
    for (Index narrowest = std::min<Index>(512, block_.width); narrowest <= block_.width; narrowest *= 2) {
      const std::optional<Index> depth = try_tiles(narrowest, request_.depth);
      if (depth && !request_.depth && on_cpu_.halo(2 * *depth).right <= on_cpu_.widest_halo)
        try_tiles(narrowest, 2 * *depth);
    }
    return best_;
  }

  // To an accelerator at the start, and back at the end.
  double seconds_to_move(Index rows) const {
    const Hardware& devices = hardware_.accelerators;
    return 2 * real(rows * block_.width * on_device_.cell_bytes) / (devices.bandwidth * real(devices.shares));
  }

  Index rows_that_fit() const {
    const Hardware& devices = hardware_.accelerators;
    return static_cast<Index>(
        std::min(real(block_.height), kUsableMemory * real(devices.memory_bytes) * real(devices.shares) /
                                          real(block_.width * on_device_.cell_bytes)));
  }

  Index block_height() const { return block_.height; }

 private:
  // Periodic, since such a part has a halo above or below, and beside it if another rank does.
  PlanRequest part(Index rows, std::optional<Index> width, std::optional<Index> depth) const {
    const bool wraps = periodic_axes(request_.boundaries).columns || request_.rank_grid.width > 1;
    return {.grid = {block_.width, rows},
            .boundaries = boundaries_of({.columns = wraps, .rows = true}),
            .steps = request_.steps,
            .tile_width = width,
            .depth = depth};
  }

  std::optional<Index> try_tiles(Index narrowest, std::optional<Index> depth) {
    KernelProfile on_cpu = on_cpu_;
    on_cpu.smallest.width = std::max(on_cpu.smallest.width, narrowest);
    on_cpu.largest.width = std::max(on_cpu.largest.width, narrowest);
    const double cores_rate = on_cpu.rate * real(hardware_.cores.shares);
    double share = cores_rate / (cores_rate + on_device_.rate * real(hardware_.accelerators.shares));
    Hardware halves = hardware_.cores;
    halves.shares *= kTilesForCore;
    Choice low;
    Choice tall;
    Index fair = 0;
    // Each side's time is about in proportion to its rows, so their shares soon settle.
    constexpr int kTries = 4;
    for (int attempt = 1;; ++attempt) {
      fair = std::max(block_.height - rows_that_fit(), static_cast<Index>(share * real(block_.height)));
      if (std::min(fair, block_.height - fair) < 2 * on_cpu.smallest.height) return std::nullopt;
      const auto own = static_cast<Index>(kCoresOwn * real(fair));
      low = choose_tiles(on_cpu, part(own, {}, depth), halves);
      low.step_seconds *= kTilesForCore * real(fair) / real(own);
      tall = choose_device_tiles(on_device_, part(block_.height - fair, low.tile.width, low.depth),
                                 hardware_.accelerators);
      if (attempt == kTries) break;
      const double low_row = low.step_seconds / real(fair);
      const double tall_row = tall.step_seconds / real(block_.height - fair);
      share = tall_row / (low_row + tall_row);
    }
    low.step_seconds =
        std::max(low.step_seconds, tall.step_seconds) + seconds_to_move(block_.height - fair) / steps_;
    if (tall.depth == low.depth && low.pass == low.depth &&
        (!best_ || low.step_seconds < best_->step_seconds))
      keep(low, fair, tall.tile.height);
    return low.depth;
  }

  void keep(Choice choice, Index fair, Index tall_height) {
    const Margins halo = on_cpu_.halo(choice.depth);
    const Index lowest = std::max({halo.top, halo.bottom, Index{1}});
    const auto own = static_cast<Index>(kCoresOwn * real(fair));
    const Index contested = std::max(lowest, static_cast<Index>(kContested * real(fair)));
    std::vector<Sharing::Row>& rows = choice.sharing.rows;
    for (Index band = 0, bands = request_.rank_grid.height; band < bands; ++band) {
      const Index height = request_.grid.height * (band + 1) / bands - request_.grid.height * band / bands;
      if (height - own - contested < lowest) return;
      add_rows(rows, height - own - contested, tall_height, Placement::accelerators);
      add_rows(rows, contested, contested, Placement::anywhere);
      add_rows(rows, own, choice.tile.height,
               hardware_.leaves_all_to_scheduler ? Placement::anywhere : Placement::cpu);
    }
    if (std::ranges::all_of(rows, [lowest](const Sharing::Row& row) { return row.height >= lowest; }))
      best_ = std::move(choice);
  }

  const KernelProfile& on_cpu_;
  const KernelProfile& on_device_;
  const PlanRequest& request_;
  const MixedHardware& hardware_;
  const double steps_;
  const Extent block_{divide_up(request_.grid.width, request_.rank_grid.width),
                      divide_up(request_.grid.height, request_.rank_grid.height)};
  std::optional<Choice> best_;
};

}  // namespace

Choice choose_device_tiles(KernelProfile kernel, const PlanRequest& request, const Hardware& accelerators) {
  constexpr Index kTilesInMemory = 16;
  // Several share best in strips, with no corners. One with three can work while the outer two wait for
  // edges.
  constexpr Index kStripsEach = 3;
  if (const Index strips = kStripsEach * accelerators.shares / request.rank_grid.width;
      accelerators.shares > request.rank_grid.cells() &&
      request.grid.cells() / kernel.device_cells >= strips &&
      request.grid.height / strips >= 8 * kernel.smallest.height) {
    kernel.smallest.width = kernel.largest.width = divide_up(request.grid.width, request.rank_grid.width);
    kernel.largest.height = std::min(kernel.largest.height, request.grid.height / strips);
  }
  const Index width = request.tile_width.value_or(std::min(request.grid.width, kernel.largest.width));
  kernel.largest.height =
      std::clamp<Index>(accelerators.memory_bytes / kTilesInMemory / kernel.cell_bytes / width, 1,
                        // A narrow tile may be as much taller.
                        request.tile_width ? INT64_MAX : kernel.largest.height);
  Choice choice = choose_tiles(kernel, request, accelerators);
  choice.sharing.placement = Placement::accelerators;
  return choice;
}

Choice share_tiles(const KernelProfile& on_cpu, const KernelProfile& on_device, const PlanRequest& request,
                   const MixedHardware& hardware, double steps) {
  Choice best = choose_tiles(on_cpu, request, on_all_ranks(hardware.cores, request));
  best.sharing.placement = hardware.leaves_all_to_scheduler ? Placement::anywhere : Placement::cpu;
  const auto consider = [&best](Choice other) {
    if (other.step_seconds < kLeastGainOfSharing * best.step_seconds) best = std::move(other);
  };
  Split split(on_cpu, on_device, request, hardware, steps);
  if (split.rows_that_fit() == split.block_height()) {
    Choice alone = choose_device_tiles(on_device, request, on_all_ranks(hardware.accelerators, request));
    alone.step_seconds += split.seconds_to_move(split.block_height()) / steps;
    consider(alone);
  }
  if (const std::optional<Choice> both = split.choose()) consider(*both);
  return best;
}

}  // namespace scree::engine
