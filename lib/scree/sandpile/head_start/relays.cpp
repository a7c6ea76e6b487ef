#include "scree/sandpile/head_start/relays.hpp"

#include <algorithm>
#include <vector>

namespace scree::sandpile {
namespace {

// What each relay in a column or row is about to give. Every rank gets them all.
std::vector<std::uint64_t> falling_from(const Heights& heights, Rect line) {
  std::vector<std::uint64_t> grains(line.extent().cells());
  heights.for_each_block(line, [&](Rect part) {
    for (Index row = part.top; row < part.bottom; ++row) {
      for (Index column = part.left; column < part.right; ++column)
        grains[row - line.top + column - line.left] = height_at(heights.view(), row, column) / 4;
    }
  });
  heights.ranks().reduce(std::span(grains), runtime::Reduction::sum);
  return grains;
}

}  // namespace

Heights with_relays(runtime::Session& session, Heights heights, const Fold& fold) {
  if (!fold.relayed) return heights;
  Heights wider(fold.kept(), heights.cell_bytes(), {heights.ranks()});
  wider.corner(heights.extent()).copy_from(session, heights);
  return wider;
}

Heights without_relays(runtime::Session& session, Heights heights, const Fold& fold) {
  if (!fold.relayed) return heights;
  const runtime::Ranks ranks = heights.ranks();
  const Extent kept = fold.with_relays(false).kept();
  const auto [width, height] = heights.extent();
  const auto east = falling_from(heights, {kept.width, 0, width, kept.height});
  const auto south = fold.diagonal ? east : falling_from(heights, {0, kept.height, kept.width, height});
  Heights result(kept, heights.cell_bytes(), {ranks});
  result.copy_from(session, heights);
  heights = {};

  const auto give = [&](const std::vector<std::uint64_t>& grains, Index top, Index left, Index down) {
    const std::uint64_t most = grains.empty() ? 0 : std::ranges::max(grains);
    if (most == 0) return;
    if (const Index bytes = bytes_to_hold(take_census(session, result.view()).tallest + most);
        bytes > result.cell_bytes())
      result = converted(result.view(), bytes, ranks);
    for (Index i = 0; i < std::ssize(grains); ++i) {
      const Index row = top + i * down;
      const Index column = left + i * (1 - down);
      if (result.find(row, column) != nullptr)
        set_height(result.view(), row, column, height_at(result.view(), row, column) + grains[i]);
    }
  };
  give(east, 0, kept.width - 1, 1);
  give(south, kept.height - 1, 0, 0);
  return result;
}

}  // namespace scree::sandpile
