#include "scree/wave/plan.hpp"

#include <cmath>
#include <vector>

#include "codelets/wave/tile.hpp"
#include "scree/geometry/tiling.hpp"

namespace scree::wave {
namespace {

// Costs, in updates of one point.
constexpr double kTripCostPerPoint = 12;  // into the window and out again
constexpr double kEdgeCostPerPoint = 8;
constexpr double kRowCost = 48;  // of a step, for a row's ends
constexpr double kTaskCost = 100000;
constexpr double kMessageCost = 200000;

constexpr double kUsableCache = 0.85;
// A lone tile's tasks are this long: StarPU's share is then lost in the noise, and progress still shows.
constexpr Index kUpdatesPerTask = Index{1} << 24;
constexpr Index kDeepest = Index{1} << 20;  // a device queues all of a task's launches at once
constexpr Index kFewestSharedPoints = Index{1} << 18;
constexpr Index kSamplesPerTask = Index{1} << 15;

// A processor with a small second-level cache is built to work from its third. Measured on Zen 3 and Skylake.
double out_of_cache_factor(Index l2_bytes) { return l2_bytes <= Index{512} << 10 ? 1.1 : 1.5; }

// The time for one step of the whole sheet.
double cost(const Job& job, const Tiling& tiling, Index trip, Index workers, Index l2_bytes) {
  const auto halo = [trip](Index count) { return std::min<Index>(count - 1, 2) * trip; };
  const auto steps = static_cast<double>(trip);
  const auto width = static_cast<double>(tiling.tile().width + halo(tiling.counts().width));
  const auto height = static_cast<double>(tiling.tile().height + halo(tiling.counts().height));
  const auto owned = static_cast<double>(tiling.tile().cells());
  // Halo rows drop out step by step; halo columns stay.
  const double updates = (width + kRowCost) * (height + static_cast<double>(tiling.tile().height)) / 2;
  const double window = width * std::min(steps + kWavefrontBlockRows + 2, height) * (job.masked ? 24 : 16);
  const double per_trip = kTripCostPerPoint * width * height + kEdgeCostPerPoint * (width * height - owned) +
                          (tiling.size() > 1 ? kTaskCost : 0) +
                          (tiling.size() > 1 && job.ranks > 1 ? kMessageCost : 0);
  const bool in_cache = window <= kUsableCache * static_cast<double>(l2_bytes);
  return (updates * (in_cache ? 1 : out_of_cache_factor(l2_bytes)) + per_trip / steps) *
         static_cast<double>(divide_up(tiling.size(), workers));
}

// The whole, and then equal parts, fewest first, in multiples of `unit`.
std::vector<Index> sides_to_try(Index length, std::optional<Index> given, Index shortest, Index unit = 1) {
  if (given) return {*given};
  std::vector<Index> sides{length};
  for (Index parts = std::max<Index>(2, unit); divide_up(length, parts) >= shortest;
       parts += round_up(1 + parts / 32, unit))
    sides.push_back(divide_up(length, parts));
  return sides;
}

// The kernel works in passes of eight steps.
Index next_shorter_trip(Index trip) {
  if (trip > 128) return 128;
  return trip > 8 ? (trip - 1) / 8 * 8 : trip / 2;
}

}  // namespace

Plan make_plan(const Job& job, const Settings& settings, Index workers, Index l2_bytes) {
  constexpr Index kShortestSide = 64;
  const Index steps = std::clamp<Index>(job.steps, 1, kDeepest);
  const Index longest_task = std::min(
      steps, settings.depth.value_or(std::max<Index>(
                 128, std::min(kUpdatesPerTask / job.points.cells(), kSamplesPerTask / (job.probes + 1)))));
  // Where each rank's band is whole rows of tiles, no tile need travel.
  const Index band_unit = job.points.height / job.ranks >= kShortestSide ? job.ranks : 1;
  std::vector<Index> heights =
      sides_to_try(job.points.height, settings.tile_height, kShortestSide, band_unit);
  if (band_unit > 1 && heights.size() > 1 && job.points.cells() >= kFewestSharedPoints)
    heights.erase(heights.begin());
  Plan best;
  double least = HUGE_VAL;
  for (const Index width : sides_to_try(job.points.width, settings.tile_width, kShortestSide)) {
    for (const Index height : heights) {
      const Tiling tiling(job.points, {width, height}, {});
      const bool lone = tiling.size() == 1;
      // Deeper than an eighth of a tile, the edges would outweigh the sheet.
      const Index deepest =
          std::min(longest_task,
                   settings.depth ? tiling.deepest_halo() : std::max<Index>(1, tiling.deepest_halo() / 8));
      for (Index trip = deepest; trip > 0; trip = next_shorter_trip(trip)) {
        if (const double time = cost(job, tiling, trip, workers, l2_bytes); time < least) {
          least = time;
          const Index lone_depth = settings.depth ? longest_task : longest_task / trip * trip;
          best = {tiling.tile(), lone ? lone_depth : trip, trip};
        }
        if (settings.depth && !lone) break;
      }
    }
  }
  return best;
}

}  // namespace scree::wave
