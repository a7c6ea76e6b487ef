#include "scree/avalanche/experiment.hpp"

#include <fmt/format.h>

#include "scree/geometry/error.hpp"

namespace scree::avalanche {

void check_experiment(const Experiment& experiment) {
  constexpr Index kMostDrops = 1'000'000'000'000'000;  // so that the counts of heights fit in 63 bits
  constexpr Index kMostChains = 65536;
  const auto& [cells, drops, chains, seed, at] = experiment;
  if (cells.width < 1 || cells.height < 1 || cells.width > Layout::kMostCells / cells.height) {
    throw InputError(
        fmt::format("The grid must have from 1 to 10^9 cells; not {}x{}.", cells.width, cells.height));
  }
  if (drops < 1 || drops > kMostDrops)
    throw InputError(fmt::format("There must be from 1 to 10^15 drops; not {}.", drops));
  if (chains < 1 || chains > std::min(drops, kMostChains)) {
    throw InputError(fmt::format("There must be from 1 to {} chains, and no more than drops; not {}.",
                                 kMostChains, chains));
  }
  if (at && !Rect::of(cells).contains(at->row, at->column)) {
    throw InputError(fmt::format("Cell {},{} is off the grid, whose rows are 0 to {} and columns 0 to {}.",
                                 at->row, at->column, cells.height - 1, cells.width - 1));
  }
}

Index default_chains(Extent cells, Index drops) {
  constexpr Index kDropsAChain = 4096;  // a start costs about 400
  constexpr Index kPileBytes = Index{1} << 30;
  check_experiment({cells, drops});
  const Index fit = std::max<Index>(1, kPileBytes / (Layout{cells}.blocks() * Index{sizeof(Block)}));
  return std::min({std::clamp<Index>(drops / kDropsAChain, 4, 64), drops, fit});
}

}  // namespace scree::avalanche
