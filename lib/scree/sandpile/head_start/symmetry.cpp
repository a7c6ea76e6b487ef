#include "scree/sandpile/head_start/symmetry.hpp"

#include <atomic>

#include "scree/geometry/transpose.hpp"

namespace scree::sandpile {
namespace {

constexpr Index kShortestFoldedSide = 16;
constexpr Extent kPiece{1024, 64};

enum class Image { same, across, down, diagonal, other_diagonal };

Rect image_of(Rect cells, Extent whole, Image image) {
  const auto [left, top, right, bottom] = cells;
  switch (image) {
    case Image::same: return cells;
    case Image::across: return {whole.width - right, top, whole.width - left, bottom};
    case Image::down: return {left, whole.height - bottom, right, whole.height - top};
    case Image::diagonal: return transposed(cells);
    default: return {whole.height - bottom, whole.width - right, whole.height - top, whole.width - left};
  }
}

RawView upside_down(RawView cells) {
  return {cells.row(cells.height() - 1), cells.extent(), -cells.pitch(), cells.cell_bytes()};
}

void copy_image(RawView from, RawView to, Image image) {
  switch (image) {
    case Image::same: return copy_cells(from, to);
    case Image::across: return copy_flipped(from, to, true);
    case Image::down: return copy_flipped(from, to, false);
    case Image::diagonal: return copy_transposed(from, to);
    default: return copy_transposed(upside_down(from), upside_down(to));
  }
}

// Stops at the first that fails.
bool all_pieces(Rect cells, const std::function<bool(Rect)>& test) {
  for (Index top = cells.top; top < cells.bottom; top += kPiece.height) {
    for (Index left = cells.left; left < cells.right; left += kPiece.width) {
      if (!test(Rect::of(kPiece).placed_in({left, top}).clipped(cells))) return false;
    }
  }
  return true;
}

// The cells of `source` whose images fill `region` of `target`, which is of the size `whole`.
class Images {
 public:
  Images(const engine::DistributedView& source, const engine::DistributedView& target, Rect region,
         Extent whole, Image image)
      : whole_(whole), image_(image), sources_(source.fetch_for(target, [&](Rect block) {
          return image_of(block.clipped(region), whole, image);
        })) {}

  void copy(Rect piece, RawView to) const {
    copy_image(sources_.cells.window(image_of(piece, whole_, image_)), to, image_);
  }
  RawGrid at(Rect piece) const {
    RawGrid cells(piece.extent(), sources_.cells.cell_bytes());
    copy(piece, cells.view());
    return cells;
  }

 private:
  const Extent whole_;
  const Image image_;
  const engine::Fetched sources_;
};

// Leaves out the columns that lie wholly above the diagonal.
Rect lower_part(Rect piece) { return piece.clipped({0, 0, piece.bottom, piece.bottom}); }

bool is_own_image(runtime::Session& session, const engine::DistributedView& grid, Rect region, Image image) {
  const Images images(grid, grid, region, grid.extent(), image);
  return holds_everywhere(session, grid, region, [&](Rect piece) {
    if (image == Image::diagonal) piece = lower_part(piece);
    return piece.empty() || same_cells(images.at(piece).view(), grid.view().window(piece));
  });
}

void copy_images(runtime::Session& session, const engine::DistributedView& source,
                 const engine::DistributedView& target, Rect region, Extent whole, Image image) {
  if (region.empty()) return;
  const Images images(source, target, region, whole, image);
  const auto copy = [&](Rect slice) { images.copy(slice, target.view().window(slice)); };
  target.for_each_slice(session, "sandpile_unfold", copy, region);
}

}  // namespace

bool holds_everywhere(runtime::Session& session, const engine::DistributedView& grid, Rect region,
                      const std::function<bool(Rect piece)>& test) {
  // Most starts fail at once, before a worker would have woken.
  std::atomic<bool> holds = true;
  grid.for_each_block(region,
                      [&](Rect part) { holds = test(Rect::of(kPiece).placed_in(part).clipped(part)); });
  const auto check = [&](Rect slice) {
    if (!all_pieces(slice, [&](Rect piece) { return holds && test(piece); })) holds = false;
  };
  if (holds) grid.for_each_slice(session, "sandpile_compare", check, region);
  return session.ranks().all(holds);
}

bool same_cells(RawView first, RawView second) {
  for (Index row = 0; row < first.height(); ++row) {
    if (std::memcmp(first.row(row), second.row(row), first.row_bytes()) != 0) return false;
  }
  return true;
}

Fold fold_of_empty(Extent cells, const Domain& domain) {
  if (!domain.is_open_square()) return {cells};
  return {.whole = cells,
          .across = cells.width >= kShortestFoldedSide && domain.same_from_left_and_right(),
          .down = cells.height >= kShortestFoldedSide && domain.same_from_top_and_bottom(),
          .diagonal =
              cells.width == cells.height && cells.width >= kShortestFoldedSide && domain.is_own_transpose()};
}

Fold find_fold(runtime::Session& session, RawView start, const Domain& domain) {
  const engine::DistributedView grid(start, session.ranks());
  const auto [width, height] = start.extent();
  Fold fold = fold_of_empty(start.extent(), domain);
  const bool is_square = fold.diagonal;
  fold.down = fold.down && is_own_image(session, grid, {0, 0, width, height / 2}, Image::down);
  fold.across =
      fold.across && is_own_image(session, grid, {0, 0, width / 2, fold.kept().height}, Image::across);
  fold.diagonal = is_square && fold.across == fold.down &&
                  is_own_image(session, grid, Rect::of(fold.kept()), Image::diagonal);
  if (is_square && domain.is_rectangle() && fold == Fold{fold.whole})
    fold.diagonal = fold.flipped = is_own_image(session, grid, start.bounds(), Image::other_diagonal);
  return fold;
}

void fill_below_diagonal(runtime::Session& session, const engine::DistributedView& kept) {
  const Images images(kept, kept, kept.view().bounds(), kept.extent(), Image::diagonal);
  kept.for_each_slice(session, "sandpile_transpose", [&](Rect slice) {
    all_pieces(slice, [&](Rect piece) {
      const Rect clear_of_diagonal = piece.clipped({0, 0, piece.top, piece.bottom});
      if (!clear_of_diagonal.empty()) images.copy(clear_of_diagonal, kept.view().window(clear_of_diagonal));
      for (Index row = piece.top; row < piece.bottom; ++row) {
        const Rect rest = piece.clipped({piece.top, row, row, row + 1});
        if (!rest.empty()) images.copy(rest, kept.view().window(rest));
      }
      return true;
    });
  });
}

void copy_refolded(runtime::Session& session, const engine::DistributedView& source, const Fold& from,
                   const engine::DistributedView& target, const Fold& to) {
  const Rect all = Rect::of(to.kept());
  const Rect common = all.clipped(Rect::of(from.kept()));
  copy_images(session, source, target, common, to.whole,
              from.flipped == to.flipped ? Image::same : Image::down);
  copy_images(session, target, target, {common.right, 0, all.right, common.bottom}, to.whole, Image::across);
  copy_images(session, target, target, {0, common.bottom, all.right, all.bottom}, to.whole, Image::down);
}

}  // namespace scree::sandpile
