// Cuts a solid field's task along its pencils, into tiles that are narrow enough for the cache.
#pragma once

#include "scree/stencil/pass.hpp"

namespace scree::stencil::detail {

// For tiles of about that width, or as wide as their halo.
Index pencils_workspace_bytes(const Form& form, Triple padded, Index steps, Index tile_width);

// As `pass_through`, for cells that span the field's width. Takes the tiles from left to right.
void pass_through_pencils(const Form& form, const TileSteps& steps, const TileCells& cells, Index tile_width,
                          std::byte* workspace, StepsDone& done);

}  // namespace scree::stencil::detail
