#include "scree/geometry/ownership.hpp"

#include <numeric>
#include <tuple>

namespace scree {

Extent rank_grid_for(Extent grid, Index ranks) {
  const auto borders = [grid](Extent blocks) {
    return blocks.width * grid.height + blocks.height * grid.width;
  };
  // Of equals, the one with the longest rows.
  Extent best{1, ranks};
  for (Index across = 2; across <= ranks; ++across) {
    if (ranks % across == 0 && borders({across, ranks / across}) < borders(best))
      best = {across, ranks / across};
  }
  return best;
}

std::vector<Index> partition_sequence(std::span<const double> expected, std::span<const double> done) {
  const double to_do = std::accumulate(expected.begin(), expected.end(), 0.0);
  const double fair = std::accumulate(done.begin(), done.end(), to_do) / static_cast<double>(done.size());
  std::vector<double> quota_ends;
  double quotas = 0;
  for (const double work : done) quota_ends.push_back(quotas += std::max(0.0, fair - work));

  std::vector<Index> owners;
  owners.reserve(expected.size());
  Index rank = 0;
  double before = 0;
  for (const double work : expected) {
    const double middle = before + work / 2;
    while (rank + 1 < std::ssize(done) && middle * quotas > quota_ends[rank] * to_do) ++rank;
    owners.push_back(rank);
    before += work;
  }
  return owners;
}

// The tiles are first cut in reading order, for the rows of ranks. Taking each of those parts column by
// column then gives a sequence whose runs are about square.
std::vector<Index> partition_tiles(Extent counts, Extent rank_grid, std::span<const double> expected,
                                   std::span<const double> done) {
  std::vector<double> done_by_row(rank_grid.height);
  for (Index rank = 0; rank < std::ssize(done); ++rank) done_by_row[rank / rank_grid.width] += done[rank];
  std::vector<Index> owners = partition_sequence(expected, done_by_row);
  if (rank_grid.width == 1) return owners;

  std::vector<Index> tiles;
  tiles.reserve(owners.size());
  for (Index first = 0, end = 0; first < counts.cells(); first = end) {
    end = std::upper_bound(owners.begin(), owners.end(), owners[first]) - owners.begin();
    for (Index column = 0; column < counts.width; ++column) {
      for (Index tile = first + (column + counts.width - first % counts.width) % counts.width; tile < end;
           tile += counts.width)
        tiles.push_back(tile);
    }
  }
  std::vector<double> work(tiles.size());
  std::transform(tiles.begin(), tiles.end(), work.begin(), [&](Index tile) { return expected[tile]; });
  const std::vector<Index> ranks = partition_sequence(work, done);
  for (std::size_t i = 0; i < tiles.size(); ++i) owners[tiles[i]] = ranks[i];
  return owners;
}

}  // namespace scree
