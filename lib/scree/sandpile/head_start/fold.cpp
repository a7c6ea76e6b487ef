#include "scree/sandpile/head_start/fold.hpp"

#include <algorithm>

#include "scree/engine/spread.hpp"
#include "scree/sandpile/mirror.hpp"
#include "scree/sandpile/toppling.hpp"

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

// This rank's rows from `first` on, and the rows of which they are the mirror image.
struct Reflection {
  Reflection(RawView cells, Index first, const runtime::Ranks& ranks) {
    const auto images = [&](Index rank) {
      return ranks.bands(cells.extent()).of(rank).clipped({0, first, cells.width(), cells.height()});
    };
    const auto sources = [&](Index rank) {
      const Rect rows = images(rank);
      return rows.empty() ? rows
                          : Rect{0, cells.height() - rows.bottom, rows.right, cells.height() - rows.top};
    };
    image = cells.window(images(ranks.rank()));
    source = cells.window(sources(ranks.rank()));
    if (!ranks.several()) return;
    fetched = RawGrid(source.extent(), cells.cell_bytes());
    source = fetched.view();
    engine::fetch(ranks, cells, source, sources);
  }

  RawView image;
  RawView source;
  RawGrid fetched;
};

bool same_from_top_and_bottom(RawView cells, const runtime::Ranks& ranks) {
  const Reflection lower(cells, divide_up(cells.height(), 2), ranks);
  bool same = true;
  for (Index row = 0, rows = lower.image.height(); same && row < rows; ++row)
    same = std::memcmp(lower.image.row(row), lower.source.row(rows - 1 - row), cells.row_bytes()) == 0;
  return ranks.all(same);
}

// The last tile of a row or column must hold the images and what they mirror.
Index tile_side_for(Index length, Index side) {
  side = std::max(side, 3 * kImageDepth);
  while (side < length && (length - 1) % side < 2 * kImageDepth) side += kImageDepth;
  return side;
}

}  // namespace

Extent part_to_keep(RawView start, const Settings& settings, const runtime::Ranks& ranks,
                    const Domain& domain) {
  const auto [width, height] = start.extent();
  if (settings.tile_width || settings.tile_height || settings.depth ||
      needs_overflow_zone(settings.kernel, settings.order)) {
    return start.extent();
  }
  bool across = width >= kShortestFoldedSide && domain.same_from_left_and_right() &&
                ranks.all(same_from_left_and_right(start.window(ranks.own_rows(start.extent()))));
  bool down = height >= kShortestFoldedSide && domain.same_from_top_and_bottom() &&
              same_from_top_and_bottom(start, ranks);
  // An even side takes the synchronous order, whose double cost only a second fold makes up for.
  if (!(across && down)) {
    across = across && width % 2 == 1;
    down = down && height % 2 == 1;
  }
  return {across ? divide_up(width, 2) : width, down ? divide_up(height, 2) : height};
}

void unfold(RawView cells, Extent kept, const runtime::Ranks& ranks) {
  const Index width = cells.width();
  const Rect right = ranks.own_rows(cells.extent()).clipped({kept.width, 0, width, kept.height});
  if (!right.empty())
    copy_flipped(cells.window({0, right.top, right.width(), right.bottom}), cells.window(right), true);
  const Reflection lower(cells, kept.height, ranks);
  copy_flipped(lower.source, lower.image, false);
}

Toppled topple_folded(runtime::Session& session, PartlyToppled& partly, Extent kept, Settings settings,
                      const engine::Observer& observer, const engine::Watch& watch, const Domain& domain) {
  Toppling toppling(session, std::move(partly.heights), partly.top_row, watch, domain);
  const RawView heights = toppling.heights.view();
  const Extent whole = heights.extent();
  const Rect folded = Rect::of(kept).grown(kImageDepth).clipped(heights.bounds());
  // A mirror between two cells would swap the chessboard's colours.
  if (whole.width == 2 * kept.width || whole.height == 2 * kept.height) settings.order = Order::synchronous;

  Plan plan = choose_plan(settings, folded.extent(), heights.cell_bytes(),
                          take_census(session, heights, folded), session);
  plan.tile = {tile_side_for(folded.width(), plan.tile.width),
               tile_side_for(folded.height(), plan.tile.height)};
  plan.overflow_zones = false;
  plan.halo = kImageDepth;
  plan.depth = kImageDepth / reach_of_sweep(plan.order);

  return toppling.run(plan, observer, Mirrors{whole, kept}, folded);
}

Fold::Fold(const runtime::Session& session, RawView start, const Options& options) {
  // Only the CPU kernels know mirrors.
  const Extent foldable = session.has_accelerators() && options.domain.is_rectangle()
                              ? start.extent()
                              : part_to_keep(start, options.settings, session.ranks(), options.domain);
  kept_ = foldable;
  saved_ = {options.watch.keep("kept_width", kept_.width), options.watch.keep("kept_height", kept_.height)};
  // Heights that were toppled whole may have lost their symmetry for the time being.
  if (kept_ != foldable) kept_ = start.extent();
}

Toppled Fold::topple(runtime::Session& session, PartlyToppled& partly, const engine::Observer& observer,
                     const Options& options) const {
  if (kept_ != partly.heights.extent())
    return topple_folded(session, partly, kept_, options.settings, observer, options.watch, options.domain);
  return sandpile::topple(session, std::move(partly.heights), options.settings, observer, partly.top_row, {},
                          options.watch, options.domain);
}

}  // namespace scree::sandpile
