#include "scree/sandpile/head_start/fold.hpp"

#include <algorithm>

#include "scree/sandpile/toppling.hpp"

namespace scree::sandpile {
namespace {

// The halo of a folded grid.
constexpr Index kImageDepth = 64;
constexpr Index kShortestFoldedSide = 12 * kImageDepth;

// Calls `action(source, image)` for the cells of `images`, with those that they mirror in the grid's middle.
template <class Action>
void for_each_image(const engine::DistributedView& grid, Rect images, bool across, const Action& action) {
  const Extent all = grid.extent();
  const auto source_of = [&](Rect block) {
    const auto [left, top, right, bottom] = block.clipped(images);
    return across ? Rect{all.width - right, top, all.width - left, bottom}
                  : Rect{left, all.height - bottom, right, all.height - top};
  };
  const engine::Fetched sources = grid.fetch_for(grid, source_of);
  grid.for_each_block(
      images, [&](Rect part) { action(sources.cells.window(source_of(part)), grid.view().window(part)); });
}

bool is_symmetric(const engine::DistributedView& grid, bool across) {
  Rect far_half = Rect::of(grid.extent());
  (across ? far_half.left : far_half.top) = divide_up(across ? far_half.right : far_half.bottom, 2);
  bool same = true;
  for_each_image(grid, far_half, across, [&](RawView source, RawView image) {
    visit_unsigned(image, [&]<class Cell>(View<Cell> typed) {
      for (Index row = 0; same && row < typed.height(); ++row) {
        const std::span other(source.as<Cell>().row(across ? row : typed.height() - 1 - row), typed.width());
        same = across ? std::equal(other.rbegin(), other.rend(), typed.row(row))
                      : std::equal(other.begin(), other.end(), typed.row(row));
      }
    });
  });
  return grid.ranks().all(same);
}

BoundaryKind boundary_after(Index kept, Index whole) {
  if (kept == whole) return BoundaryKind::fixed;
  return 2 * kept == whole ? BoundaryKind::mirror : BoundaryKind::mirror_about_edge;
}

}  // namespace

Extent part_to_keep(RawView start, const Settings& settings, const runtime::Ranks& ranks,
                    const Domain& domain) {
  const auto [width, height] = start.extent();
  if (settings.tile_width || settings.tile_height || settings.depth ||
      needs_overflow_zone(settings.kernel, settings.order)) {
    return start.extent();
  }
  bool across =
      width >= kShortestFoldedSide && domain.same_from_left_and_right() && is_symmetric({start, ranks}, true);
  bool down = height >= kShortestFoldedSide && domain.same_from_top_and_bottom() &&
              is_symmetric({start, ranks}, false);
  // An even side takes the synchronous order, whose double cost only a second fold makes up for.
  if (!(across && down)) {
    across = across && width % 2 == 1;
    down = down && height % 2 == 1;
  }
  return {across ? divide_up(width, 2) : width, down ? divide_up(height, 2) : height};
}

Extent part_to_topple(const runtime::Session& session, RawView start, const Options& options, Extent saved) {
  // Only the CPU kernels know mirrors.
  if (session.has_accelerators() && options.domain.is_rectangle()) return start.extent();
  const Extent kept = part_to_keep(start, options.settings, session.ranks(), options.domain);
  // Heights that were toppled whole may have lost their symmetry for the time being.
  return saved == Extent{} || saved == kept ? kept : start.extent();
}

void unfold(RawView cells, Extent kept, const runtime::Ranks& ranks) {
  const auto [width, height] = cells.extent();
  for (const bool across : {true, false}) {
    const Rect images =
        across ? Rect{kept.width, 0, width, kept.height} : Rect{0, kept.height, width, height};
    if (images.empty()) continue;
    for_each_image({cells, ranks}, images, across,
                   [=](RawView source, RawView image) { copy_flipped(source, image, across); });
  }
}

Toppled topple_folded(runtime::Session& session, PartlyToppled& partly, Extent kept, Settings settings,
                      const engine::ProgressCallback& progress, const engine::Hooks& hooks,
                      const Domain& domain) {
  const Extent whole = partly.heights.extent();
  if (kept == whole)
    return topple(session, std::move(partly.heights), settings, progress, partly.top_row, {}, hooks, domain);

  Toppling toppling(session, std::move(partly.heights), partly.top_row, hooks, domain);
  const RawView heights = toppling.heights().view();
  const BoundaryKinds mirrors{.right = boundary_after(kept.width, whole.width),
                              .bottom = boundary_after(kept.height, whole.height)};
  // A mirror between two cells would swap the chessboard's colours.
  if (mirrors.right == BoundaryKind::mirror || mirrors.bottom == BoundaryKind::mirror)
    settings.order = Order::synchronous;
  settings.depth = kImageDepth / reach_of_sweep(settings.order);
  Plan plan = choose_plan(settings, kept, heights.cell_bytes(), take_census(session, heights, Rect::of(kept)),
                          session);
  plan.halo = kImageDepth;
  plan.boundaries = mirrors;
  return toppling.run(plan, progress, kept);
}

}  // namespace scree::sandpile
