// Drops a grain on a stable pile and runs the avalanche. The cost depends on the avalanche's size, not the
// grid's.
#pragma once

#include "codelets/avalanche/workspace.hpp"

namespace scree::avalanche {

struct Avalanche {
  Index topplings = 0;
  Index area = 0;      // cells that toppled
  Index duration = 0;  // synchronous steps in which a cell toppled
  Index loss = 0;      // grains that fell off the grid

  bool operator==(const Avalanche&) const = default;
};

Avalanche drop_grain(Block* pile, Site site, Workspace& workspace) noexcept;

// Call this right after `drop_grain`. It runs the same avalanche again, and adds each cell's topplings to
// `odometer`. A cell topples at most as often as its distance from the edge, so 16 bits are enough.
void replay_drop(Block* pile, Site site, Workspace& workspace, View<std::uint16_t> odometer) noexcept;

// How many cells have each height.
std::array<Index, 4> count_heights(const Block* pile, const Workspace& workspace) noexcept;

}  // namespace scree::avalanche
