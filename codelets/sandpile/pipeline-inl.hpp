// The bit-sliced kernel's inner loop: several steps in one pass down a panel, with all that lies between
// them in registers. Stage s of the pipeline takes step s, and works s rows behind the first stage.
#if defined(SCREE_SANDPILE_PIPELINE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_SANDPILE_PIPELINE_INL
#undef SCREE_SANDPILE_PIPELINE_INL
#else
#define SCREE_SANDPILE_PIPELINE_INL
#endif

#include <array>

#include "codelets/sandpile/bit_targets.hpp"
#include "codelets/sandpile/panels-inl.hpp"

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
HWY_BEFORE_NAMESPACE();
namespace scree::sandpile::HWY_NAMESPACE {

// The compiler would fuse these again, and choose worse operands to overwrite.
template <int kTable>
HWY_INLINE BitVector ternary(BitVector overwritten, BitVector second, BitVector third) {
  asm("vpternlogd %3, %2, %1, %0" : "+v"(overwritten.raw) : "v"(second.raw), "v"(third.raw), "i"(kTable));
  return overwritten;
}
HWY_INLINE BitVector binary_xor(BitVector first, BitVector second) {
  BitVector result;
  asm("vpxord %2, %1, %0" : "=v"(result.raw) : "v"(first.raw), "v"(second.raw));
  return result;
}

// The carry is taken from the sum, so that each instruction overwrites a value that is no longer needed.
template <Adder kAdder>
HWY_INLINE void full_add(BitVector& sum, BitVector& carry, BitVector third) {
  if constexpr (kAdder == Adder::fewest) {
    sum.raw = _mm512_ternarylogic_epi32(sum.raw, carry.raw, third.raw, 0x96);
    carry.raw = _mm512_ternarylogic_epi32(carry.raw, sum.raw, third.raw, 0xB2);
  } else {
    const BitVector differ = binary_xor(sum, carry);
    carry = ternary<0xB8>(carry, differ, third);
    sum = binary_xor(differ, third);
  }
}

// Adds four neighbours' falling grains to a rest with three full adders, and returns the last carry: the
// cells that topple next.
template <Adder kAdder>
HWY_INLINE BitVector absorb(BitVector& ones, BitVector& twos, BitVector north, BitVector aside,
                            BitVector beside, BitVector south) {
  if constexpr (kAdder == Adder::fewest) {
    full_add<kAdder>(north, aside, beside);
    full_add<kAdder>(ones, north, south);
    full_add<kAdder>(twos, north, aside);
  } else {
    full_add<kAdder>(ones, north, beside);
    const BitVector carry = ternary<0xE8>(aside, ones, south);
    ones = ternary<0x96>(ones, aside, south);
    full_add<kAdder>(twos, north, carry);
  }
  return north;
}

// `across` gives the west neighbours of even columns, or the east ones of odd columns. They are in the next
// lane; at the end of a chunk, that is the lane at the other end, one bit along.
HWY_INLINE BitVector across(Index parity, BitVector others) {
  const __m512i turned = parity == 0 ? _mm512_alignr_epi32(others.raw, others.raw, kLanes - 1)
                                     : _mm512_alignr_epi32(others.raw, others.raw, 1);
  return BitVector{parity == 0 ? _mm512_mask_add_epi32(turned, 1, turned, turned)
                               : _mm512_mask_srli_epi32(turned, 1U << (kLanes - 1), turned, 1)};
}

// One pass over a panel. Rows [top, bottom) come out right; a few rows round them may not.
struct Pass {
  ChunkBits* first_row;  // row 0
  Index top, bottom;
  Index first_colour;
  CellSet live, watched, relays;
  Index whole_rows;  // from row 0: those that are live in every strip, and are not relays
  bool is_full;      // all the panel's columns are live
  bool watches;      // whether to find the last step that topples a watched cell
  // If not null, gets the topplings of row 0: for each step, the even columns and then the odd ones.
  ChunkBits* top_row;
};

template <Order kOrder, Index kSteps, bool kSinks, bool kRelays, Adder kAdder>
class Pipeline {
  static constexpr Index kColours = falling_colours(kOrder);  // that a step updates
  static constexpr Index kStepsInSweep = 2 / kColours;
  static constexpr Index kSweeps = kSteps / kStepsInSweep;
  static constexpr Index kPitch = live_of(kOrder, kSinks ? 2 : 0);

  // Each does more than the last, and is slower.
  enum class Care { none, masks_columns, watches };

  // Whether a stage hands its rests to the next of their colour in registers, and not through the panel.
  static constexpr bool hands_on(Index step) { return step >= 0 && step < kSteps - kStepsInSweep; }

 public:
  // Returns the last sweep, from 1, that was seen to topple a watched cell.
  static HWY_NOINLINE Index run(const Pass& given) {
    const Pass pass = given;
    Index front = pass.top - ((pass.top + pass.first_colour) & 1);
    Pipeline stages(pass, pass.first_row + front * kPitch);
    const Index end = pass.bottom + kSteps - 1;
    const Index end_of_whole = std::min(end, pass.whole_rows - 1);
    while (front < end) {
      const bool is_plain = front >= kSteps && front < end_of_whole;
      if (!is_plain || (pass.watches && !any_bit(stages.seen_.back()))) {
        stages.advance_two<Care::watches>(pass, front);
        front += 2;
      } else if (kSinks || pass.is_full) {
        for (; front < end_of_whole; front += 2) stages.advance_two<Care::none>(pass, front);
      } else {
        for (; front < end_of_whole; front += 2) stages.advance_two<Care::masks_columns>(pass, front);
      }
    }
    Index last = 0;
#pragma GCC unroll 8
    for (Index sweep = 0; sweep < kSweeps; ++sweep) last = any_bit(stages.seen_[sweep]) ? sweep + 1 : last;
    return last;
  }

 private:
  struct Rest {
    BitVector ones, twos;
  };
  using Falling = std::array<BitVector, kColours>;

  // The later stages start above the first row, on cells that are taken to be at rest.
  HWY_INLINE Pipeline(const Pass& pass, const ChunkBits* first)
      : live_columns_{load_bits(pass.live.columns), load_bits(pass.live.columns + kLanes)} {
#pragma GCC unroll 8
    for (Index step = 0; step < kSteps; ++step) {
      for (Index i = 0; i < kColours; ++i) {
        above_[step][i] = hn::Zero(BitTag());
        level_[step][i] = step == 0 ? load_bits(first + fours_of(i)) : hn::Zero(BitTag());
      }
      for (Index slot = 0; slot < 2 && hands_on(step); ++slot) {
        const Index row = (kColours == 2 ? 0 : slot) - step - kStepsInSweep;
        waiting_[step][slot] = rest_in<Care::watches>(first + row * kPitch, colour_of(step, slot),
                                                      (row + colour_of(step, slot)) & 1);
      }
      seen_[step / kStepsInSweep] = hn::Zero(BitTag());
    }
  }

  // The colour on which a step's i-th falling plane falls.
  static constexpr Index colour_of(Index step, Index i) { return 1 - (kColours == 2 ? i : step % 2); }

  // A sink beside a strip gains at most a grain a sweep, so it never topples if it starts a pass low enough.
  template <Care kCare>
  HWY_INLINE Rest rest_in(const ChunkBits* row, Index colour, Index parity) const {
    static_assert(kSweeps <= kTallestStable);
    const Rest rest{load_bits(row + ones_of(colour)), load_bits(row + twos_of(colour))};
    if constexpr (kSinks || kCare == Care::none) return rest;
    return {kSweeps < 3 ? rest.ones : hn::And(rest.ones, live_columns_[parity]),
            hn::And(rest.twos, live_columns_[parity])};
  }

  template <Care kCare>
  HWY_INLINE void advance_two(const Pass& pass, Index front) {
    advance<kCare, 0>(pass, front);
    advance<kCare, 1>(pass, front + 1);
  }

  static HWY_INLINE BitVector only(const CellSet& set, Index row, Index parity, BitVector cells) {
    return hn::And(hn::And(cells, load_bits(set.columns + parity * kLanes)), in_every_lane(set.rows[row]));
  }

  // Moves each stage down a row. Colour 0 has the columns of `kParity` in the first stage's.
  template <Care kCare, Index kParity>
  HWY_INLINE void advance(const Pass& pass, Index front) {
    ChunkBits* const first = pass.first_row + front * kPitch;
    Falling below;
    for (Index i = 0; i < kColours; ++i) below[i] = load_bits(first + kPitch + fours_of(i));
    std::array<std::array<Rest, kColours>, kSteps> handed_on;
#pragma GCC unroll 8
    for (Index step = 0; step < kSteps; ++step) {
      ChunkBits* const row = first - step * kPitch;
      Falling next;
#pragma GCC unroll 2
      for (Index i = 0; i < kColours; ++i) {
        const Index colour = colour_of(step, i);
        const Index parity = (kParity + step + colour) % 2;
        if constexpr (kCare == Care::watches) watch(pass, step, front - step, 1 - parity, level_[step][i]);
        Rest rest = hands_on(step - kStepsInSweep) ? handed_on[step - kStepsInSweep][i]
                                                   : rest_in<kCare>(row, colour, parity);
        const BitVector aside = across(parity, level_[step][i]);
        BitVector falling =
            absorb<kAdder>(rest.ones, rest.twos, above_[step][i], aside, level_[step][i], below[i]);
        if constexpr (kRelays) {
          const BitVector west = parity == 0 ? aside : level_[step][i];
          falling = blend(load_bits(pass.relays.columns + parity * kLanes), west, falling);
          if constexpr (kCare == Care::watches)
            falling = blend(in_every_lane(pass.relays.rows[front - step]), above_[step][i], falling);
        }
        if constexpr (kSinks) {
          falling = hn::And(falling, load_bits(row + live_of(kOrder, colour)));
        } else if constexpr (kCare == Care::watches) {
          falling = only(pass.live, front - step, parity, falling);
        }
        next[kColours - 1 - i] = falling;
        above_[step][i] = level_[step][i];
        level_[step][i] = below[i];
        if (hands_on(step)) {
          // The next stage to update this colour comes to this row a sweep's steps later.
          handed_on[step][i] = std::exchange(waiting_[step][kColours == 2 ? i : kParity], rest);
        } else {
          store_bits(rest.ones, row + ones_of(colour));
          store_bits(rest.twos, row + twos_of(colour));
        }
      }
      below = next;
    }
    for (Index i = 0; i < kColours; ++i) store_bits(below[i], first - (kSteps - 1) * kPitch + fours_of(i));
  }

  HWY_INLINE void watch(const Pass& pass, Index step, Index row, Index parity, BitVector falling) {
    const BitVector watched = only(pass.watched, row, parity, falling);
    seen_[step / kStepsInSweep] = hn::Or(seen_[step / kStepsInSweep], watched);
    if (HWY_UNLIKELY(row == 0) && pass.top_row != nullptr)
      store_bits(watched, pass.top_row + (2 * step + parity) * kLanes);
  }

  const std::array<BitVector, 2> live_columns_;
  // What falls into each stage, from the row above it and from its own.
  std::array<Falling, kSteps> above_;
  std::array<Falling, kSteps> level_;
  std::array<std::array<Rest, 2>, kSteps> waiting_;
  std::array<BitVector, kSweeps> seen_;
};

}  // namespace scree::sandpile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
