// What the kernel needs beside a pile. One serves any number of piles of its layout, one at a time.
#pragma once

#include "codelets/avalanche/pile.hpp"

namespace scree::avalanche {

// The steps between two surveys of which blocks are awake. More spares surveys, but wakes blocks earlier.
inline constexpr Index kStepsARound = 6;

// The sides of a block that an avalanche may cross before the next survey, a bit each.
enum Side : unsigned { kNorth = 1, kSouth = 2, kWest = 4, kEast = 8 };

struct Workspace {
  // Marks a block's `last_round`, so that it seems to be awake already and never wakes.
  static constexpr std::uint64_t kInRing = std::uint64_t{1} << 63;

  struct Notes {
    Colours live;     // the cells within the grid
    Colours toppled;  // in this avalanche
  };

  // The steps from a block to itself and to the neighbours beyond some sides.
  struct alignas(64) Reach {
    static constexpr Index kMostBlocks = 9;
    std::array<std::int32_t, Plane::kWords> steps;  // padded to whole vectors
    Index count;
  };

  static Index bytes(Layout layout) noexcept;
  // `memory` is zeros, on a cache line's boundary.
  Workspace(Layout of_piles, std::byte* memory) noexcept;

  std::array<Reach, 16> reach{};  // for each set of sides
  Layout layout;

  // For each block.
  std::array<Plane*, 2> falling{};  // for each colour, the cells that toppled in its last step
  Notes* notes = nullptr;
  Block* before = nullptr;              // the last avalanche that reached it
  std::uint64_t* last_round = nullptr;  // in which it was awake

  // Lists of blocks.
  std::int32_t* awake = nullptr;
  std::int32_t* called = nullptr;   // for the next round, with repeats
  std::int32_t* reached = nullptr;  // by the last avalanche
  Index reached_count = 0;

  std::uint64_t round = 0;
};

}  // namespace scree::avalanche
