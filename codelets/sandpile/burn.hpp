// Dhar's burning test for recurrence, on one tile. A cell holds its height plus its number of burnt
// neighbours, and catches fire when that reaches 4.
#pragma once

#include <cstdint>

#include "scree/geometry/view.hpp"

namespace scree::sandpile {

// The value of a burnt cell. It is so low that four more burnt neighbours don't light the cell again.
inline constexpr std::int8_t kBurnt = -64;

constexpr Index burn_workspace_bytes(Extent padded) {
  return round_up((padded.width + 2) * (padded.height + 2), 8) +
         (padded.cells() + 4) * Index{sizeof(std::uint32_t)};
}

// The smallest rectangle of whole rows round the cells that are alight.
Rect find_alight(View<const std::int8_t> cells) noexcept;

// Burns until no cell is alight. The cost is proportional to the cells, however winding the fire's path is.
// The cells in a fold's axes get double heat from before them. An axis may lie outside the tile.
void burn_tile(View<std::int8_t> cells, Index axis_row, Index axis_column, std::byte* workspace) noexcept;

}  // namespace scree::sandpile
