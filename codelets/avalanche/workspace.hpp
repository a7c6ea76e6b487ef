// The avalanche kernel's scratch memory. One workspace can serve many piles of the same layout, one at a
// time.
#pragma once

#include "codelets/avalanche/pile.hpp"

namespace scree::avalanche {

// The kernel updates only the blocks near the last topplings, which it calls awake. It lists them again after
// each round of this many steps. Longer rounds need fewer lists, but wake blocks earlier.
inline constexpr Index kStepsARound = 6;

// Flags for the sides of a block that an avalanche may cross during the next round.
enum Side : unsigned { kNorth = 1, kSouth = 2, kWest = 4, kEast = 8 };

struct Workspace {
  // Set in the `last_round` of the unused blocks round the grid. They then seem to be in the list of awake
  // blocks already, and so are never added to it.
  static constexpr std::uint64_t kInRing = std::uint64_t{1} << 63;

  struct Notes {
    Colours live;     // the cells within the grid
    Colours toppled;  // the cells that have toppled in this avalanche
  };

  // The offsets, in the array of blocks, from a block to itself and to its neighbours across some of its
  // sides.
  struct alignas(64) Reach {
    static constexpr Index kMostBlocks = 9;
    std::array<std::int32_t, Plane::kWords> steps;  // padded to whole vectors
    Index count;
  };

  static Index bytes(Layout layout) noexcept;
  // `memory` must be `bytes` long, filled with zeros, and aligned to a cache line.
  Workspace(Layout of_piles, std::byte* memory) noexcept;

  std::array<Reach, 16> reach{};  // indexed by a combination of `Side` flags
  Layout layout;

  // Arrays with one entry for each block.
  std::array<Plane*, 2> falling{};  // for each colour, the cells that toppled in its last step
  Notes* notes = nullptr;
  Block* before = nullptr;              // its heights before the last avalanche that reached it
  std::uint64_t* last_round = nullptr;  // the last round in which it was awake

  // Lists of blocks.
  std::int32_t* awake = nullptr;
  std::int32_t* called = nullptr;   // those to wake in the next round, with repeats
  std::int32_t* reached = nullptr;  // those that the last avalanche woke
  Index reached_count = 0;

  std::uint64_t round = 0;
};

}  // namespace scree::avalanche
