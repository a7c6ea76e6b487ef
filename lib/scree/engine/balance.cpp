#include "scree/engine/balance.hpp"

#include <numeric>

namespace scree::engine {
namespace {

// Rebalancing costs about a pass over the grid, so each partition stands longer than the last.
constexpr Index kFirstRounds = 6;
constexpr Index kMostRounds = Index{1} << 16;
constexpr double kGrowth = 1.4;
constexpr double kGrowthWhenEven = 8;
constexpr double kEvenEnough = 1.08;

double total_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

}  // namespace

Balance::Balance(const runtime::Ranks& ranks, Extent rank_grid, const Tiling& tiling, bool lazy)
    : ranks_(ranks),
      rank_grid_(rank_grid),
      tiling_(tiling),
      lazy_(lazy),
      rounds_(lazy && tiling.size() > 1 ? kFirstRounds : kMostRounds),
      done_(ranks.count()) {}

const std::vector<Index>& Balance::partition(std::span<const Index> active) {
  all_active_ = !lazy_ || std::ssize(active) == tiling_.size();
  std::vector<double> expected(tiling_.size());
  for (Index i = 0; i < (all_active_ ? tiling_.size() : std::ssize(active)); ++i) {
    const Index tile = all_active_ ? i : active[i];
    expected[tile] = static_cast<double>(tiling_.bounds(tile).extent().cells());
  }
  // Half from the tiles that are active now, and half from where the work has just been.
  if (const double worked = total_of(last_work_); worked > 0 && tiling_.size() > 1) {
    const double active_cells = total_of(expected);
    for (Index tile = 0; tile < tiling_.size(); ++tile)
      expected[tile] = growth_ * (expected[tile] * worked / active_cells + last_work_[tile]) / 2;
  }
  return owners_ = partition_tiles(tiling_.counts(), rank_grid_, expected, done_);
}

void Balance::learn(std::vector<double> work) {
  ranks_.reduce(std::span(work), runtime::Reduction::bit_or);
  last_work_ = std::move(work);
  for (Index tile = 0; tile < tiling_.size(); ++tile) done_[owners_[tile]] += last_work_[tile];
  const double busiest = *std::max_element(done_.begin(), done_.end());
  const bool even =
      all_active_ && busiest * static_cast<double>(ranks_.count()) <= kEvenEnough * total_of(done_);
  const auto rounds = static_cast<double>(rounds_);
  rounds_ = std::min(kMostRounds, static_cast<Index>(rounds * (even ? kGrowthWhenEven : kGrowth)));
  growth_ = static_cast<double>(rounds_) / rounds;
}

}  // namespace scree::engine
