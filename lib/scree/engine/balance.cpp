#include "scree/engine/balance.hpp"

#include <numeric>

namespace scree::engine {
namespace {

// A deal costs about a pass over the grid, so each stands longer than the last.
constexpr Index kFirstRounds = 6;
constexpr Index kMostRounds = Index{1} << 16;
constexpr double kGrowth = 1.4;
constexpr double kGrowthWhenEven = 16;
constexpr double kEvenEnough = 1.08;

double total_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

}  // namespace

Balance::Balance(const runtime::Ranks& ranks, const Tiling& tiling, bool lazy)
    : ranks_(ranks),
      tiling_(tiling),
      lazy_(lazy),
      rounds_(lazy && tiling.size() > 1 ? kFirstRounds : kMostRounds),
      done_(ranks.count()) {}

std::vector<Index> Balance::deal(std::span<const Rect> unrest) {
  std::vector<double> expected(tiling_.size());
  all_awake_ = true;
  for (Index tile = 0; tile < tiling_.size(); ++tile) {
    const bool awake = !lazy_ || !unrest[tile].empty();
    all_awake_ = all_awake_ && awake;
    if (awake) expected[tile] = static_cast<double>(tiling_.bounds(tile).extent().cells());
  }
  // Half from where the unrest is now, and half from where the work has just been.
  if (const double worked = total_of(last_work_); worked > 0 && tiling_.size() > 1) {
    const double awake = total_of(expected);
    for (Index tile = 0; tile < tiling_.size(); ++tile)
      expected[tile] = growth_ * (expected[tile] * worked / awake + last_work_[tile]) / 2;
  }
  return owners_ = deal_tiles(expected, done_);
}

void Balance::learn(std::vector<double> work) {
  ranks_.reduce(std::span(work), runtime::Reduction::bit_or);
  last_work_ = std::move(work);
  for (Index tile = 0; tile < tiling_.size(); ++tile) done_[owners_[tile]] += last_work_[tile];
  const double busiest = *std::max_element(done_.begin(), done_.end());
  const bool even =
      all_awake_ && busiest * static_cast<double>(ranks_.count()) <= kEvenEnough * total_of(done_);
  const auto rounds = static_cast<double>(rounds_);
  rounds_ = std::min(kMostRounds, static_cast<Index>(rounds * (even ? kGrowthWhenEven : kGrowth)));
  growth_ = static_cast<double>(rounds_) / rounds;
}

}  // namespace scree::engine
