// A tile's handles: its cells, where they lie, and small copies of its edges for the neighbours.
#pragma once

#include <array>
#include <bitset>

#include "scree/engine/kernel.hpp"
#include "scree/engine/tile_memory.hpp"

namespace scree::engine {

// North and south include the corners.
enum Side { north, south, west, east };
inline constexpr std::array kSides{north, south, west, east};
using SideSet = std::bitset<kSides.size()>;

constexpr Side transposed(Side side) { return std::array{west, east, north, south}[side]; }

// A tile, or one of its periodic images.
struct PlacedTile {
  Index tile = 0;
  Rect bounds;
};

// The side of `tile` that `reader` reads. A ghost corner lies in two edges, so it is read from the one that
// goes to the reader's rank anyway.
Side side_facing(PlacedTile tile, PlacedTile reader, Exchange exchange, std::span<const Index> owners,
                 Index tiles_across);

// The grid's cells that one edge carries: inside the tile for ghosts, outside for overflow. Empty where
// no tile would read it. `reach` is the tiling's.
Rect edge_cells(Rect tile, Side side, Rect reach, Exchange exchange, Margins halo);

struct Edge {
  Rect cells;
  runtime::Handle handle;
};

// Two sets of edges let a tile write one round's while its neighbours still read the last.
class TileData {
 public:
  struct Shape {
    Rect bounds;
    Rect reach;
    Exchange exchange;
    Margins halo;
    Index column = 0;  // among the tiles
    Index row = 0;
  };

  TileData(const Shape& shape, RawView body, TileMemory& memory);
  // Of another rank's tile: only these edges, as zeros.
  TileData(const Shape& shape, Index cell_bytes, SideSet sides, TileMemory& memory);

  struct Edges {
    std::array<Edge, kSides.size()> sides;
    Index round = -2;  // that writes them
  };

  const runtime::Handle& body() const { return body_; }
  // Copies the cells of those rows to the ghost edges that the first round reads.
  void fill_edges(Rect rows) const;
  const Edges& edges_before(Index round) const { return edges_[newest_before(round)]; }
  const Edges& claim_edges(Index round);
  // Rounds count from 0 again, and the first reads the newest edges.
  void restart_rounds(Exchange exchange);

  // The tile in its kernel's layout.
  void make_resident(Index bytes, TileMemory& memory);
  const runtime::Handle& resident() const { return resident_; }
  bool has_resident() const { return !resident_.home().bounds().empty(); }

  bool has_run = false;

 private:
  std::size_t newest_before(Index round) const;

  const Shape shape_;
  runtime::Handle body_;
  std::array<Edges, 2> edges_;
  runtime::Handle resident_;
};

}  // namespace scree::engine
