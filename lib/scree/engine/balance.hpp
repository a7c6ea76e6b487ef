// Deals the tiles to the ranks anew from time to time, so that ownership follows the work.
#pragma once

#include <span>
#include <vector>

#include "scree/geometry/tiling.hpp"
#include "scree/runtime/ranks.hpp"

namespace scree::engine {

class Balance {
 public:
  Balance(const runtime::Ranks& ranks, const Tiling& tiling, bool lazy);

  // The owner of each tile, given the unrest in each.
  std::vector<Index> deal(std::span<const Rect> unrest);
  // How long that deal should stand.
  Index rounds() const { return rounds_; }

  // Takes the work that this rank's tiles have had since.
  void learn(std::vector<double> work);

 private:
  const runtime::Ranks& ranks_;
  const Tiling tiling_;
  const bool lazy_;
  Index rounds_;
  std::vector<Index> owners_;
  std::vector<double> last_work_;  // of each tile
  std::vector<double> done_;       // by each rank
  double growth_ = 1;              // of the rounds, since then
  bool all_awake_ = false;
};

}  // namespace scree::engine
