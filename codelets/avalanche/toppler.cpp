// In one step of an avalanche, all the cells that topple have the same chessboard colour, and each topples
// once. A step is therefore one bit-sliced addition in each nearby block: every cell of the other colour
// gains a grain from each of its four neighbours that toppled.
#include "codelets/avalanche/toppler.hpp"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/avalanche/toppler.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "codelets/bit_logic-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::avalanche::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using bit_logic::HWY_NAMESPACE::add_bits;
using bit_logic::HWY_NAMESPACE::choose_bits;

using Tag = hn::CappedTag<std::uint32_t, Plane::kWords>;
using Vector = hn::Vec<Tag>;
using Blocks = std::span<const std::int32_t>;

HWY_INLINE Index lanes() { return static_cast<Index>(hn::Lanes(Tag())); }
HWY_INLINE Vector load(const Plane& plane, Index word) { return hn::Load(Tag(), &plane.words[word]); }
HWY_INLINE void store(Vector bits, Plane& plane, Index word) { hn::Store(bits, Tag(), &plane.words[word]); }
HWY_INLINE bool any(Vector bits) { return !hn::AllTrue(Tag(), hn::Eq(bits, hn::Zero(Tag()))); }

// Adds the number of set bits to `count`.
#if HWY_TARGET == HWY_SCALAR
using CountTag = hn::CappedTag<std::uint64_t, 1>;
HWY_INLINE void count_bits(hn::Vec<CountTag>& count, Vector bits) {
  count = hn::Add(count, hn::Set(CountTag(), std::popcount(hn::GetLane(bits))));
}
#else
using CountTag = hn::Repartition<std::uint64_t, Tag>;
HWY_INLINE void count_bits(hn::Vec<CountTag>& count, Vector bits) {
  const auto bytes = hn::BitCast(hn::Repartition<std::uint8_t, Tag>(), bits);
  count = hn::Add(count, hn::SumsOf8(hn::PopulationCount(bytes)));
}
#endif
using Count = hn::Vec<CountTag>;
HWY_INLINE Index total(Count count) {
  return static_cast<Index>(hn::GetLane(hn::SumOfLanes(CountTag(), count)));
}

// The values that don't change during an avalanche, copied from the workspace so that they can stay in
// registers.
struct Stage {
  Block* pile;
  Workspace::Notes* notes;
  std::array<Plane*, 2> falling;
  Index pitch;
};

// Updates one vector of cells of `kColour` with the grains that their neighbours shed. Returns the cells that
// topple as a result.
template <Index kColour>
HWY_INLINE Vector take_grains(const Stage& stage, Index block, Index word) {
  const Tag tag;
  const Plane* from = stage.falling[1 - kColour] + block;
  const Vector facing = load(*from, word);  // the vertical neighbours within the same pair of rows
  const Vector west = hn::Or(hn::ShiftLeft<1>(facing), hn::ShiftRight<31>(load(from[-stage.pitch], word)));
  const Vector east = hn::Or(hn::ShiftRight<1>(facing), hn::ShiftLeft<31>(load(from[stage.pitch], word)));
  // Blocks are stored column by column, so the words before and after are the rows above and below, even
  // across the edge of a block.
  const auto* words = reinterpret_cast<const std::uint32_t*>(from) + word;
  const Vector in_upper_row = hn::Set(tag, 0x55555555U << kColour);
  const Vector beyond = choose_bits(in_upper_row, hn::LoadU(tag, words - 1), hn::LoadU(tag, words + 1));

  Block& heights = stage.pile[block];
  Vector low = load(heights.low[kColour], word);
  Vector high = load(heights.high[kColour], word);
  const Vector first_carry = add_bits(low, facing, beyond);
  const Vector second_carry = add_bits(low, west, east);
  const Vector topples =
      hn::And(add_bits(high, first_carry, second_carry), load(stage.notes[block].live[kColour], word));
  store(low, heights.low[kColour], word);
  store(high, heights.high[kColour], word);
  store(topples, stage.falling[kColour][block], word);
  return topples;
}

// Runs two steps, the second on `kColour`, and returns how many of them toppled a cell. To halve the cost of
// counting bits, `twos` counts pairs of topplings, and `odd` keeps the bits that have no partner yet.
template <Index kColour>
HWY_INLINE Index step_twice(const Stage& stage, Blocks awake, Count& twos, Vector& odd) {
  Vector any_first = hn::Zero(Tag());
  for (const Index block : awake) {
    for (Index word = 0; word < Plane::kWords; word += lanes())
      any_first = hn::Or(any_first, take_grains<1 - kColour>(stage, block, word));
  }
  Vector any_second = hn::Zero(Tag());
  for (const Index block : awake) {
    Colours& toppled = stage.notes[block].toppled;
    for (Index word = 0; word < Plane::kWords; word += lanes()) {
      const Vector first = load(stage.falling[1 - kColour][block], word);
      const Vector second = take_grains<kColour>(stage, block, word);
      any_second = hn::Or(any_second, second);
      count_bits(twos, add_bits(odd, first, second));
      store(hn::Or(first, load(toppled[1 - kColour], word)), toppled[1 - kColour], word);
      store(hn::Or(second, load(toppled[kColour], word)), toppled[kColour], word);
    }
  }
  return Index{any(any_first)} + Index{any(any_second)};
}

// Appends to `called` the blocks that the topplings in `falling` can reach within one round. Returns the new
// end of the list.
HWY_INLINE std::int32_t* call_neighbours(const Workspace& workspace, const Plane& falling, std::int32_t block,
                                         std::int32_t* called) {
  constexpr std::uint32_t kWestColumns = (1U << kStepsARound) - 1;
  constexpr std::uint32_t kEastColumns = kWestColumns << (kBlockSide - kStepsARound);
  Vector columns = load(falling, 0);
  for (Index word = lanes(); word < Plane::kWords; word += lanes())
    columns = hn::Or(columns, load(falling, word));
  std::uint32_t north = 0;
  std::uint32_t south = 0;
  for (Index word = 0; word < kStepsARound / 2; ++word) {
    north |= falling.words[word];
    south |= falling.words[Plane::kWords - 1 - word];
  }
  const unsigned sides = kNorth * unsigned{north != 0} + kSouth * unsigned{south != 0} +
                         kWest * unsigned{any(hn::And(columns, hn::Set(Tag(), kWestColumns)))} +
                         kEast * unsigned{any(hn::And(columns, hn::Set(Tag(), kEastColumns)))};

  // To avoid a branch, always write the longest possible list, and advance only past the entries that count.
  const Workspace::Reach& reach = workspace.reach[sides];
  const hn::CappedTag<std::int32_t, Plane::kWords> tag;
  for (Index i = 0; i < Workspace::Reach::kMostBlocks; i += lanes())
    hn::StoreU(hn::Add(hn::LoadU(tag, &reach.steps[i]), hn::Set(tag, block)), tag, called + i);
  return called + (reach.count & -Index{any(columns)});
}

// Returns the blocks that are awake in the next round, given the topplings in the last step of this one.
template <Index kColour>
HWY_INLINE Blocks survey(const Stage& stage, Workspace& workspace, Blocks awake, std::uint64_t first_round) {
  std::int32_t* end = workspace.called;
  for (const std::int32_t block : awake) {
    end = call_neighbours(workspace, stage.falling[kColour][block], block, end);
    // Clear the previous step's topplings. If the block is not updated in the next round, its neighbours
    // would otherwise receive those grains a second time.
    for (Index word = 0; word < Plane::kWords; word += lanes())
      store(hn::Zero(Tag()), stage.falling[1 - kColour][block], word);
  }

  const std::uint64_t round = ++workspace.round;
  std::uint64_t* const last_round = workspace.last_round;
  std::int32_t* back = workspace.awake;
  for (const std::int32_t block : Blocks(workspace.called, end)) {
    const std::uint64_t last = last_round[block];
    if (HWY_UNLIKELY(last < first_round)) {
      workspace.before[block] = stage.pile[block];
      workspace.reached[workspace.reached_count++] = block;
    }
    last_round[block] = round | (last & Workspace::kInRing);
    *back = block;
    back += last < round ? 1 : 0;
  }
  return {workspace.awake, back};
}

HWY_NOINLINE void add_to_odometer(const Workspace& workspace, Blocks awake, View<std::uint16_t> odometer) {
  for (const Index block : awake) {
    const Site corner = workspace.layout.corner_of(block);
    for (Index colour = 0; colour < 2; ++colour) {
      for (Index word = 0; word < Plane::kWords; ++word) {
        for (std::uint32_t bits = workspace.falling[colour][block].words[word]; bits != 0; bits &= bits - 1) {
          const Index column = std::countr_zero(bits);
          ++odometer(corner.row + 2 * word + (column + colour) % 2, corner.column + column);
        }
      }
    }
  }
}

HWY_INLINE void count_grains(Count& grains, const Block& heights, const Colours& live) {
  Count twos = hn::Zero(CountTag());
  for (Index colour = 0; colour < 2; ++colour) {
    for (Index word = 0; word < Plane::kWords; word += lanes()) {
      count_bits(grains, hn::And(load(heights.low[colour], word), load(live[colour], word)));
      count_bits(twos, hn::And(load(heights.high[colour], word), load(live[colour], word)));
    }
  }
  grains = hn::Add(grains, hn::Add(twos, twos));
}

// Computes the avalanche's area and loss from the blocks that it reached, and clears their `toppled` bits for
// the next avalanche.
void measure_remains(const Block* pile, const Workspace& workspace, Avalanche& avalanche) {
  Count area = hn::Zero(CountTag());
  Count grains_before = area;
  Count grains_after = area;
  for (const Index block : Blocks(workspace.reached, workspace.reached_count)) {
    Workspace::Notes& notes = workspace.notes[block];
    count_grains(grains_before, workspace.before[block], notes.live);
    count_grains(grains_after, pile[block], notes.live);
    for (Plane& toppled : notes.toppled) {
      for (Index word = 0; word < Plane::kWords; word += lanes()) {
        count_bits(area, load(toppled, word));
        store(hn::Zero(Tag()), toppled, word);
      }
    }
  }
  avalanche.area = total(area);
  avalanche.loss = 1 + total(hn::Sub(grains_before, grains_after));
}

// The site is of `kColour` and has three grains.
template <Index kColour>
Avalanche spread_from(Block* pile, Site site, Workspace& workspace, const View<std::uint16_t>* odometer) {
  const Stage stage{pile, workspace.notes, workspace.falling, workspace.layout.pitch()};
  const auto origin = static_cast<std::int32_t>(workspace.layout.block_of(site));
  stage.falling[kColour][origin].flip(site);
  stage.notes[origin].toppled[kColour].flip(site);
  workspace.reached_count = 0;
  const std::uint64_t first_round = workspace.round + 1;
  Blocks awake = survey<kColour>(stage, workspace, {&origin, 1}, first_round);
  pile[origin].set_height(site, 0);

  Index duration = 1;
  Count twos = hn::Zero(CountTag());
  Vector odd = hn::Zero(Tag());
  while (!awake.empty()) {
    for (Index step = 0; step < kStepsARound; step += 2) {
      const Index busy_steps = step_twice<kColour>(stage, awake, twos, odd);
      duration += busy_steps;
      if (HWY_UNLIKELY(odometer != nullptr)) add_to_odometer(workspace, awake, *odometer);
      if (busy_steps < 2) break;
    }
    awake = survey<kColour>(stage, workspace, awake, first_round);
  }

  Count topplings = hn::Add(twos, twos);
  count_bits(topplings, odd);
  Avalanche avalanche{.topplings = 1 + total(topplings), .duration = duration};
  measure_remains(pile, workspace, avalanche);
  return avalanche;
}

}  // namespace

Avalanche spread(Block* pile, Site site, Workspace& workspace, const View<std::uint16_t>* odometer) {
  return site.colour() == 0 ? spread_from<0>(pile, site, workspace, odometer)
                            : spread_from<1>(pile, site, workspace, odometer);
}

std::array<Index, 4> take_census(const Block* pile, const Workspace& workspace) {
  Count ones = hn::Zero(CountTag());
  Count twos = ones;
  Count threes = ones;
  const Layout& layout = workspace.layout;
  for (Index block = layout.pitch() + 1; block < layout.blocks() - layout.pitch() - 1; ++block) {
    for (Index colour = 0; colour < 2; ++colour) {
      for (Index word = 0; word < Plane::kWords; word += lanes()) {
        const Vector live = load(workspace.notes[block].live[colour], word);
        const Vector low = hn::And(live, load(pile[block].low[colour], word));
        const Vector high = hn::And(live, load(pile[block].high[colour], word));
        count_bits(ones, hn::AndNot(high, low));
        count_bits(twos, hn::AndNot(low, high));
        count_bits(threes, hn::And(low, high));
      }
    }
  }
  return {layout.cells.cells() - total(ones) - total(twos) - total(threes), total(ones), total(twos),
          total(threes)};
}

}  // namespace scree::avalanche::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree::avalanche {

HWY_EXPORT(spread);
HWY_EXPORT(take_census);

Avalanche drop_grain(Block* pile, Site site, Workspace& workspace) noexcept {
  Block& block = pile[workspace.layout.block_of(site)];
  const int height = block.height(site);
  if (height == 3) return HWY_DYNAMIC_DISPATCH(spread)(pile, site, workspace, nullptr);
  block.set_height(site, height + 1);
  workspace.reached_count = 0;
  return {};
}

void replay_drop(Block* pile, Site site, Workspace& workspace, View<std::uint16_t> odometer) noexcept {
  if (workspace.reached_count == 0) return;
  for (const Index block : std::span(workspace.reached, workspace.reached_count))
    pile[block] = workspace.before[block];
  ++odometer(site.row, site.column);
  HWY_DYNAMIC_DISPATCH(spread)(pile, site, workspace, &odometer);
}

std::array<Index, 4> count_heights(const Block* pile, const Workspace& workspace) noexcept {
  return HWY_DYNAMIC_DISPATCH(take_census)(pile, workspace);
}

}  // namespace scree::avalanche
#endif
