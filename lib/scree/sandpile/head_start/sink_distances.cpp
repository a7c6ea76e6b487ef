#include "scree/sandpile/head_start/sink_distances.hpp"

#include <algorithm>
#include <vector>

namespace scree::sandpile {

SinkDistances::SinkDistances(const Domain& domain, Extent cells, Rect region, Index farthest) {
  if (domain.is_rectangle()) return;
  region_ = region.grown(farthest).clipped(Rect::of(cells));
  distances_ = Grid<std::uint16_t>(region_.extent());
  const View<std::uint16_t> distances = distances_.view();
  const Sinks sinks = domain.sinks(region_);
  // Where the region stops short of the grid's end, that is too far away to matter.
  const std::vector<std::uint16_t> ring(region_.width());
  const auto approach = [&](Index row, Index from) {
    const std::uint16_t* beside = distances.bounds().contains(from, 0) ? distances.row(from) : ring.data();
    std::transform(
        beside, beside + region_.width(), distances.row(row), distances.row(row),
        [](std::uint16_t next, std::uint16_t own) { return std::min<std::uint16_t>(own, next + 1); });
  };
  for (Index row = 0; row < region_.height(); ++row) {
    sinks.for_each_live_run(row, [&](Index left, Index right) {
      for (Index i = left; i < right; ++i)
        distances.row(row)[i] = std::min({i - left + 1, right - i, farthest + 1});
    });
    approach(row, row - 1);
  }
  for (Index row = region_.height() - 1; row >= 0; --row) approach(row, row + 1);
}

}  // namespace scree::sandpile
