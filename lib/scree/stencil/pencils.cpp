#include "scree/stencil/pencils.hpp"

#include "scree/stencil/ring.hpp"

namespace scree::stencil::detail {
namespace {

// A tile's halo needs old cells that the tiles before it overwrite, so three strips of those are kept: the
// tile's own left halo, the next tile's, and the field's first columns, for a periodic side.
constexpr Index kStrips = 3;

struct Cut {
  Cut(const Form& form, Triple padded, Index steps, Index tile_width)
      : halo(form.radius * steps),
        width(std::min(padded[kColumns], std::max(tile_width, halo))),
        strip_bytes(
            tile_width >= padded[kColumns]
                ? 0
                : round_up(std::min(halo, width) * padded[kRows] * padded[kLayers] * form.cell.bytes, 64)) {}

  Index halo;
  Index width;
  Index strip_bytes;
};

// Each periodic image of the piece that `frame` has cells of, by their place in it.
void add_images(const Piece& piece, const Box& frame, Index period, std::vector<Piece>& images) {
  const Index first = frame.low[kColumns] - wrapped(frame.low[kColumns], period);
  for (Index shift = first; shift < frame.high[kColumns]; shift += period)
    images.push_back(piece.moved({shift - frame.low[kColumns], 0, 0}, 1));
}

}  // namespace

Index pencils_workspace_bytes(const Form& form, Triple padded, Index steps, Index tile_width) {
  const Cut cut(form, padded, steps, tile_width);
  const Index widest = cut.width + 2 * cut.halo;
  padded[kColumns] = form.wraps(kColumns) ? widest : std::min(widest, padded[kColumns]);
  return kStrips * cut.strip_bytes + Ring(form, padded, steps).bytes();
}

void pass_through_pencils(const Form& form, const TileSteps& steps, const TileCells& cells, Index tile_width,
                          std::byte* workspace, StepsDone& done) {
  const Index length = steps.field[kColumns];
  const Cut cut(form, steps.padded.extent(), steps.steps, tile_width);
  const auto keep = [&](Index strip, Index left) {
    const Piece kept = Piece::dense(steps.owned.with(kColumns, left, left + cut.halo),
                                    workspace + strip * cut.strip_bytes, form.cell.bytes);
    kept.copy_from(cells.body);
    return kept;
  };
  std::vector<Piece> pieces = cells.pieces;
  if (cut.width < length && form.wraps(kColumns)) pieces.push_back(keep(kStrips - 1, 0));
  const std::size_t lasting = pieces.size();

  for (Index left = 0; left < length; left += cut.width) {
    const Index right = std::min(left + cut.width, length);
    Box frame = Box::of(steps.padded.extent()).with(kColumns, left - cut.halo, right + cut.halo);
    if (!form.wraps(kColumns)) frame = frame.clipped(Box::of(steps.padded.extent()));
    TileSteps tile = steps;
    tile.padded = frame.placed_in(steps.padded);
    tile.owned = steps.owned.with(kColumns, left, right).relative_to(frame);
    TileCells own{cells.body.moved(frame.low, -1), {}, {}};
    for (const Piece& piece : pieces) add_images(piece, frame, length, own.pieces);
    for (const Piece& piece : cells.read_only) add_images(piece, frame, length, own.read_only);

    pieces.resize(lasting);
    if (right < length) pieces.push_back(keep(left / cut.width % 2, right - cut.halo));
    pass_through(form, tile, own, workspace + kStrips * cut.strip_bytes, done);
  }
}

}  // namespace scree::stencil::detail
