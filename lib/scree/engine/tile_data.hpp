// A tile's handles: its cells, where they lie, and small copies of its edges for the neighbours.
#pragma once

#include <array>
#include <bitset>

#include "scree/engine/kernel.hpp"
#include "scree/geometry/grid.hpp"
#include "scree/runtime/tasks.hpp"

namespace scree::engine {

// North and south include the corners.
enum Side { north, south, west, east };
inline constexpr std::array kSides{north, south, west, east};
using SideSet = std::bitset<kSides.size()>;

constexpr Side transposed(Side side) { return std::array{west, east, north, south}[side]; }

// The side of `tile` that `neighbour` reads.
Side side_facing(Rect tile, Rect neighbour);

// The grid's cells that one edge carries: inside the tile for ghosts, outside for overflow. Empty where
// no tile would read it. `reach` is the tiling's.
Rect edge_cells(Rect tile, Side side, Rect reach, Exchange exchange, Margins halo);

struct Edge {
  Rect cells;
  RawGrid storage;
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
  };

  TileData(const Shape& shape, RawView body);
  // Of another rank's tile: only these edges, as zeros.
  TileData(const Shape& shape, Index cell_bytes, SideSet sides);

  struct Edges {
    std::array<Edge, kSides.size()> sides;
    Index round = -2;  // that writes them
  };

  const runtime::Handle& body() const { return body_; }
  const Edges& edges_before(Index round) const { return edges_[newest_before(round)]; }
  const Edges& claim_edges(Index round);
  // Rounds count from 0 again, and the first reads the newest edges.
  void restart_rounds(Exchange exchange);

  // The tile in its kernel's layout, made on first use.
  const runtime::Handle& resident(Index bytes);
  bool has_resident() const { return !resident_.home().bounds().empty(); }

 private:
  std::size_t newest_before(Index round) const;

  runtime::Handle body_;
  std::array<Edges, 2> edges_;
  RawGrid resident_storage_;
  runtime::Handle resident_;
};

}  // namespace scree::engine
