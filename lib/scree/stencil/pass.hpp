// Takes a tile through several steps in one pass down its rows.
//
// A wavefront block of rows goes through all the steps, each a radius behind the last. So the block stays
// near the L1 cache and the ring in the L2, and the tile is read and written once.
#pragma once

#include "scree/stencil/shape.hpp"
#include "scree/stencil/tile_steps.hpp"

namespace scree::stencil::detail {

// Places are within the padded tile.
struct TileCells {
  Piece body;                    // the owned cells
  std::vector<Piece> pieces;     // these cover the padded tile; where two overlap, the later counts
  std::vector<Piece> read_only;  // these too, and each has all of its rows
};

// The boundaries give what lies beyond the padded tile. `workspace` holds a Ring.
void pass_through(const Form& form, const TileSteps& steps, const TileCells& cells, std::byte* workspace,
                  StepsDone& done);

}  // namespace scree::stencil::detail
