#include "scree/sandpile/head_start/fold.hpp"

#include <algorithm>

#include "scree/sandpile/mirror.hpp"
#include "scree/sandpile/rule.hpp"

namespace scree::sandpile {
namespace {

// The folded grid goes on this far past its mirrors, as a ghost zone.
constexpr Index kImageDepth = 64;
constexpr Index kShortestFoldedSide = 12 * kImageDepth;

bool same_from_left_and_right(RawView cells) {
  return visit_unsigned(cells, [](auto typed) {
    for (Index row = 0; row < typed.height(); ++row) {
      const std::span line(typed.row(row), typed.width());
      if (!std::equal(line.begin(), line.begin() + typed.width() / 2, line.rbegin())) return false;
    }
    return true;
  });
}

bool same_from_top_and_bottom(RawView cells) {
  for (Index row = 0; row < cells.height() / 2; ++row) {
    if (std::memcmp(cells.row(row), cells.row(cells.height() - 1 - row), cells.row_bytes()) != 0)
      return false;
  }
  return true;
}

// The last tile of a row or column must hold the images and what they mirror.
Index tile_side_for(Index length, Index side) {
  side = std::max(side, 3 * kImageDepth);
  while (side < length && (length - 1) % side < 2 * kImageDepth) side += kImageDepth;
  return side;
}

}  // namespace

Extent part_to_keep(RawView start, const Settings& settings) {
  const auto [width, height] = start.extent();
  if (settings.tile_width || settings.tile_height || settings.depth ||
      needs_overflow_zone(settings.kernel, settings.order)) {
    return start.extent();
  }
  bool across = width >= kShortestFoldedSide && same_from_left_and_right(start);
  bool down = height >= kShortestFoldedSide && same_from_top_and_bottom(start);
  // An even side takes the synchronous order, whose double cost only a second fold makes up for.
  if (!(across && down)) {
    across = across && width % 2 == 1;
    down = down && height % 2 == 1;
  }
  return {across ? divide_up(width, 2) : width, down ? divide_up(height, 2) : height};
}

void unfold(RawView cells, Extent kept) {
  for_each_image({cells.extent(), kept}, cells.bounds(), [&](const Image& image) {
    copy_flipped(cells.window(image.source), cells.window(image.target), image.across);
  });
}

Toppled topple_folded(runtime::Session& session, PartlyToppled& partly, Extent kept, Settings settings,
                      const engine::Observer& observer) {
  const RawView heights = partly.heights.view();
  const Extent whole = heights.extent();
  const Rect folded = Rect::of(kept).grown(kImageDepth).clipped(heights.bounds());
  // A mirror between two cells would swap the chessboard's colours.
  if (whole.width == 2 * kept.width || whole.height == 2 * kept.height) settings.order = Order::synchronous;

  Plan plan = choose_plan(settings, folded.extent(), heights.cell_bytes(),
                          take_census(session, heights.window(folded)), session);
  plan.tile = {tile_side_for(folded.width(), plan.tile.width),
               tile_side_for(folded.height(), plan.tile.height)};
  plan.overflow_zones = false;
  plan.halo = kImageDepth;
  plan.depth = kImageDepth / reach_of_sweep(plan.order);

  TopplingRule rule(plan, session.machine().l1_bytes, partly.top_row, Mirrors{whole, kept});
  const Index sweeps = engine::run(session, heights.window(folded), rule, plan, observer).steps;
  unfold(heights, kept);
  unfold(View(partly.top_row.data(), Extent{whole.width, 1}), {kept.width, 1});
  const Census census = take_census(session, heights);
  return {std::move(partly.heights), census.unstable_cells == 0, sweeps + 1, census.grains, plan};
}

}  // namespace scree::sandpile
