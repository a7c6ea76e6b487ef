#include "scree/engine/tile_data.hpp"

namespace scree::engine {

Side side_facing(PlacedTile tile, PlacedTile reader, Exchange exchange, std::span<const Index> owners,
                 Index tiles_across) {
  const Index beside = tile.tile - tile.tile % tiles_across + reader.tile % tiles_across;
  const bool is_sent_sideways =
      exchange == Exchange::ghost && !owners.empty() && reader.bounds.left != tile.bounds.left &&
      owners[tile.tile] != owners[reader.tile] && owners[beside] == owners[reader.tile];
  if (reader.bounds.top != tile.bounds.top && !is_sent_sideways)
    return reader.bounds.top < tile.bounds.top ? north : south;
  return reader.bounds.left < tile.bounds.left ? west : east;
}

Rect edge_cells(Rect tile, Side side, Rect reach, Exchange exchange, Margins halo) {
  const Rect padded = tile.grown(exchange == Exchange::ghost ? halo.opposite() : halo).clipped(reach);
  const std::array<Rect, kSides.size()> outside{Rect{padded.left, padded.top, padded.right, tile.top},
                                                Rect{padded.left, tile.bottom, padded.right, padded.bottom},
                                                Rect{padded.left, tile.top, tile.left, tile.bottom},
                                                Rect{tile.right, tile.top, padded.right, tile.bottom}};
  if (outside[side].empty()) return {};
  return exchange == Exchange::overflow ? outside[side] : outside[side].grown(halo).clipped(tile);
}

TileData::TileData(const Shape& shape, Index cell_bytes, SideSet sides, TileMemory& memory) : shape_(shape) {
  constexpr std::array kNames{"north", "south", "west", "east"};
  for (Edges& edges : edges_) {
    for (const Side side : kSides) {
      Edge& edge = edges.sides[side];
      if (sides[side]) edge.cells = edge_cells(shape.bounds, side, shape.reach, shape.exchange, shape.halo);
      if (edge.cells.empty()) continue;
      edge.handle = {memory.take(edge.cells.extent(), cell_bytes), {kNames[side], shape.column, shape.row}};
    }
  }
  if (shape.exchange == Exchange::ghost) edges_[0].round = -1;
}

TileData::TileData(const Shape& shape, RawView body, TileMemory& memory)
    : TileData(shape, body.cell_bytes(), SideSet().set(), memory) {
  body_ = {body, {"tile", shape.column, shape.row}};
}

void TileData::fill_edges(Rect rows) const {
  for (const Edge& edge : edges_[0].sides) {
    if (const Rect part = edge.cells.clipped(rows); shape_.exchange == Exchange::ghost && !part.empty()) {
      copy_cells(body_.home().window(part.relative_to(shape_.bounds)),
                 edge.handle.home().window(part.relative_to(edge.cells)));
    }
  }
}

void TileData::make_resident(Index bytes, TileMemory& memory) {
  constexpr Index kRowBytes = 256;  // StarPU counts a row's cells in 32 bits
  resident_ = {memory.take({kRowBytes, divide_up(bytes, kRowBytes)}, 1),
               {"resident", shape_.column, shape_.row}};
}

std::size_t TileData::newest_before(Index round) const {
  const std::size_t newest = edges_[1].round > edges_[0].round ? 1 : 0;
  return edges_[newest].round < round ? newest : 1 - newest;
}

void TileData::restart_rounds(Exchange exchange) {
  const std::size_t newest = newest_before(INT64_MAX);
  // Overflow has all been delivered.
  edges_[newest].round = exchange == Exchange::ghost ? -1 : -2;
  edges_[1 - newest].round = -2;
}

const TileData::Edges& TileData::claim_edges(Index round) {
  Edges& edges = edges_[1 - newest_before(round)];
  edges.round = round;
  return edges;
}

}  // namespace scree::engine
