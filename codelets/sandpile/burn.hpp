// The burning test, on one tile. A cell is its height plus its count of burnt neighbours, and catches fire
// at 4.
#pragma once

#include <cstdint>

#include "scree/geometry/view.hpp"

namespace scree::sandpile {

// Far enough below zero that four more neighbours don't light it again.
inline constexpr std::int8_t kBurnt = -64;

constexpr Index burn_workspace_bytes(Extent padded) {
  return round_up((padded.width + 2) * (padded.height + 2), 8) +
         (padded.cells() + 4) * Index{sizeof(std::uint32_t)};
}

// The smallest rectangle of whole rows round the cells that are alight.
Rect find_alight(View<const std::int8_t> cells) noexcept;

// Burns until the fire is out. Each cell costs the same however far the fire has to wander.
void burn_tile(View<std::int8_t> cells, std::byte* workspace) noexcept;

}  // namespace scree::sandpile
