#include "codelets/avalanche/workspace.hpp"

namespace scree::avalanche {
namespace {

constexpr Index kCallsABlock = sizeof(Workspace::Reach::steps) / sizeof(std::int32_t);

template <class Item>
Item* take(std::byte*& memory, Index count) {
  auto* items = reinterpret_cast<Item*>(memory);
  memory += count * sizeof(Item);
  return items;
}

Workspace::Reach reach_across(unsigned sides, Index pitch) {
  const auto beyond = [sides](Side side) { return (sides & side) != 0 ? 1 : 0; };
  Workspace::Reach reach{};
  for (int column = -beyond(kWest); column <= beyond(kEast); ++column) {
    for (int row = -beyond(kNorth); row <= beyond(kSouth); ++row)
      reach.steps[reach.count++] = static_cast<std::int32_t>(column * pitch + row);
  }
  return reach;
}

Colours live_cells(Extent inside) {
  constexpr std::uint32_t kEvenColumns = 0x55555555;
  const auto columns = static_cast<std::uint32_t>((std::uint64_t{1} << inside.width) - 1);
  Colours live{};
  for (Index row = 0; row < inside.height; ++row) {
    live[row % 2].words[row / 2] |= columns & kEvenColumns;
    live[1 - row % 2].words[row / 2] |= columns & ~kEvenColumns;
  }
  return live;
}

}  // namespace

Index Workspace::bytes(Layout layout) noexcept {
  return layout.blocks() * Index{sizeof(Colours) + sizeof(Notes) + sizeof(Block) + sizeof(std::uint64_t) +
                                 (2 + kCallsABlock) * sizeof(std::int32_t)};
}

Workspace::Workspace(Layout of_piles, std::byte* memory) noexcept : layout(of_piles) {
  const Index blocks = layout.blocks();
  for (Plane*& planes : falling) planes = take<Plane>(memory, blocks);
  notes = take<Notes>(memory, blocks);
  before = take<Block>(memory, blocks);
  last_round = take<std::uint64_t>(memory, blocks);
  awake = take<std::int32_t>(memory, blocks);
  called = take<std::int32_t>(memory, kCallsABlock * blocks);
  reached = take<std::int32_t>(memory, blocks);

  for (unsigned sides = 0; sides < reach.size(); ++sides) reach[sides] = reach_across(sides, layout.pitch());
  for (Index block = 0; block < blocks; ++block) {
    const Site corner = layout.corner_of(block);
    const Rect inside =
        Rect{corner.column, corner.row, corner.column + kBlockSide, corner.row + kBlockSide}.clipped(
            Rect::of(layout.cells));
    if (inside.empty()) {
      last_round[block] = kInRing;
    } else {
      notes[block].live = live_cells(inside.extent());
    }
  }
}

}  // namespace scree::avalanche
