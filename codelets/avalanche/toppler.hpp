// Drops a grain on a stable pile, and follows the avalanche at a cost of its own size.
#pragma once

#include "codelets/avalanche/workspace.hpp"

namespace scree::avalanche {

struct Avalanche {
  Index topplings = 0;
  Index area = 0;      // cells that toppled
  Index duration = 0;  // synchronous steps in which any did
  Index loss = 0;      // grains that fell off the grid

  bool operator==(const Avalanche&) const = default;
};

Avalanche drop_grain(Block* pile, Site site, Workspace& workspace) noexcept;

// Right after `drop_grain`: runs its avalanche again, and adds each cell's topplings to the odometer. No cell
// topples more often than it is far from the edge, so 16 bits are enough.
void replay_drop(Block* pile, Site site, Workspace& workspace, View<std::uint16_t> odometer) noexcept;

// How many cells have each height.
std::array<Index, 4> count_heights(const Block* pile, const Workspace& workspace) noexcept;

}  // namespace scree::avalanche
