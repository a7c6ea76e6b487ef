#include "scree/geometry/ownership.hpp"

#include <numeric>

namespace scree {

std::vector<Index> deal_tiles(std::span<const double> expected, std::span<const double> done) {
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

}  // namespace scree
