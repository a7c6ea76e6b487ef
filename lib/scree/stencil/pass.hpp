// Takes a tile through several steps in one pass down its rows.
//
// A wavefront block of rows goes through all the steps, each a radius higher than the last. The rows in
// flight lie in a ring, where a new row takes the place of the one that its step has just finished with. So
// the block stays near the L1 cache and the ring in the L2, and the tile is read and written once.
#pragma once

#include "scree/engine/kernel.hpp"
#include "scree/stencil/form.hpp"

namespace scree::stencil::detail {

inline constexpr Index kWavefrontRows = 8;

Index pass_workspace_bytes(const Form& form, Index padded_width, Index steps);

// Advances `body`, the owned cells. `pieces` cover the padded tile, and the boundaries give what lies beyond
// it. Returns the last step, from 1, that changed the body.
Index pass_through(const Form& form, const engine::TileStep& step, std::span<const engine::Patch> pieces,
                   RawView body, std::byte* workspace);

}  // namespace scree::stencil::detail
