#include "scree/percolation/plan.hpp"

#include "codelets/percolation/chance.hpp"
#include "codelets/percolation/tile.hpp"
#include "scree/geometry/error.hpp"

namespace scree::percolation {
namespace {

constexpr Index kNarrowestTile = 128;  // words; below this, halos and tasks cost more than a worker gains
constexpr Index kLargestTile = Index{1} << 16;
constexpr Index kWordStepsPerTask = Index{1} << 21;
constexpr Index kDeepest = Index{1} << 24;  // a device queues all of a task's launches at once
constexpr Index kTilesPerWorker = 4;        // so that a slow core can do fewer

// Rings stay whole unless they outgrow the cache, or are too few to go round the workers.
Index default_width(Ring ring, Index lines, Index workers) {
  const Index sharing = divide_up(workers, lines);
  const Index for_cache = round_up(divide_up(ring.words(), 2 * kBlockWords), sharing);
  return divide_up(ring.words(), std::min(for_cache, std::max<Index>(1, ring.words() / kNarrowestTile)));
}

Index default_height(Index width, Index tiles_across, Index lines, Index workers) {
  constexpr Index kFewestWords = 64;
  const Index shared_out = divide_up(lines, divide_up(kTilesPerWorker * workers, tiles_across));
  return std::clamp(shared_out, divide_up(kFewestWords, width), divide_up(kLargestTile, width));
}

// A GPU needs hundreds of thousands of words at once.
Extent accelerator_tile(Ring ring, Index lines, Index devices) {
  constexpr Index kMostWords = Index{1} << 24;
  const Index width =
      divide_up(ring.words(), round_up(divide_up(ring.words(), kMostWords), divide_up(devices, lines)));
  return {width, std::min(divide_up(lines, devices), divide_up(kMostWords, width))};
}

}  // namespace

engine::Plan make_plan(Ring ring, Index lines, const Settings& settings, const runtime::Session& session) {
  if (std::min({settings.tile_width.value_or(1), settings.tile_height.value_or(1),
                settings.depth.value_or(1)}) < 1) {
    throw InputError("A depth and a tile's sides count from 1.");
  }
  const bool has_cpu = session.cpu_workers() > 0;
  const Extent on_accelerator = accelerator_tile(ring, lines, session.all_workers());
  const auto whole = [](Index count, Index unit) { return (count - 1) / unit + 1; };
  Index width = has_cpu ? default_width(ring, lines, session.shares()) : on_accelerator.width;
  if (settings.tile_width) width = whole(*settings.tile_width, kWordBits);
  width = std::min(std::max(width, halo_words(ring, 1)), ring.words());
  Index height = has_cpu ? default_height(width, divide_up(ring.words(), width), lines, session.all_workers())
                         : on_accelerator.height;
  if (settings.tile_height) height = whole(*settings.tile_height, ring.replicas_in_line());
  height = std::min(height, lines);

  // Whole epochs, so that no task starts in the middle of a stream.
  const Index long_enough =
      std::max(2 * kEpochRows, round_up(kWordStepsPerTask / (width * height), kEpochRows));
  engine::Plan plan{.tile = {width, height},
                    .depth = std::min(kDeepest, settings.depth.value_or(long_enough)),
                    .halo = 0,
                    .step_limit = {}};
  if (width == ring.words()) return plan;

  // The halo shrinks as the steps go by, so one of an eighth of the tile adds a sixteenth to the work.
  if (!settings.depth) plan.depth = std::min(plan.depth, round_up(width * kWordBits / 8, kEpochRows));
  plan.depth = std::min(plan.depth, (width - halo_words(ring, 0)) * kWordBits);
  plan.halo = {0, 0, halo_words(ring, plan.depth), 0};
  plan.periodic.columns = true;
  return plan;
}

}  // namespace scree::percolation
