// Partitions the tiles among the ranks, and again from time to time, so that ownership follows the work.
#pragma once

#include <span>
#include <vector>

#include "scree/geometry/tiling.hpp"
#include "scree/runtime/ranks.hpp"

namespace scree::engine {

class Balance {
 public:
  Balance(const runtime::Ranks& ranks, Extent rank_grid, const Tiling& tiling, bool lazy);

  // The owner of each tile, given the tiles that are active.
  const std::vector<Index>& partition(std::span<const Index> active);
  // For how many rounds that partition should stand.
  Index rounds() const { return rounds_; }
  // Takes the work that this rank's tiles have had since the partition.
  void learn(std::vector<double> work);

 private:
  const runtime::Ranks& ranks_;
  const Extent rank_grid_;
  const Tiling tiling_;
  const bool lazy_;
  Index rounds_;
  std::vector<Index> owners_;
  std::vector<double> last_work_;  // of each tile
  std::vector<double> done_;       // by each rank
  double growth_ = 1;              // of `rounds_`, from the last partition to this one
  bool all_active_ = false;
};

}  // namespace scree::engine
