// What the kernels share: the random bits that chance.hpp describes, a vector of words at a time, and the
// ends of rings.

#if defined(SCREE_PERCOLATION_BITS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_PERCOLATION_BITS_INL
#undef SCREE_PERCOLATION_BITS_INL
#else
#define SCREE_PERCOLATION_BITS_INL
#endif

#include <hwy/highway.h>

#include <bit>

#include "codelets/bit_logic-inl.hpp"
#include "codelets/percolation/philox.hpp"

#ifdef __clang__
#define SCREE_INDEPENDENT_ITERATIONS _Pragma("clang loop vectorize(assume_safety)")
#else
#define SCREE_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

HWY_BEFORE_NAMESPACE();
namespace scree::percolation::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<Word, 16>;
using Vector = hn::Vec<Tag>;
inline constexpr Index kLanes = hn::MaxLanes(Tag());

// The bits of `count` words that are also in `counted`. Both arrays are aligned, and whole vectors long.
HWY_INLINE std::uint64_t count_wet(const Word* wet, const Word* counted, Index count) {
  using bit_logic::HWY_NAMESPACE::add_bits;
  constexpr Index kWordsInSum = Index{1} << 20;  // so that it fits a word
  const auto sites = [&](Index i)
                         HWY_ATTR { return hn::And(hn::Load(Tag(), wet + i), hn::Load(Tag(), counted + i)); };
  std::uint64_t total = 0;
  for (Index i = 0; i < count;) {
    const Index end = std::min(count, i + kWordsInSum);
    // Full adders leave one population count for four vectors.
    Vector ones = hn::Zero(Tag());
    Vector twos = ones;
    Vector sums = ones;
    for (; i + 3 * kLanes < end; i += 4 * kLanes) {
      const Vector carry = add_bits(ones, sites(i), sites(i + kLanes));
      const Vector next_carry = add_bits(ones, sites(i + 2 * kLanes), sites(i + 3 * kLanes));
      sums = hn::Add(sums, hn::PopulationCount(add_bits(twos, carry, next_carry)));
    }
    sums = hn::Add(hn::ShiftLeft<1>(hn::Add(hn::ShiftLeft<1>(sums), hn::PopulationCount(twos))),
                   hn::PopulationCount(ones));
    for (; i < end; i += kLanes) sums = hn::Add(sums, hn::PopulationCount(sites(i)));
    total += hn::GetLane(hn::SumOfLanes(Tag(), sums));
  }
  return total;
}

// Blackman and Vigna's xoshiro128++, one stream a lane.
class Xoshiro {
 public:
  HWY_INLINE explicit Xoshiro(const Word* state)
      : a_(hn::Load(Tag(), state)),
        b_(hn::Load(Tag(), state + kLanes)),
        c_(hn::Load(Tag(), state + 2 * kLanes)),
        d_(hn::Load(Tag(), state + 3 * kLanes)) {}

  HWY_INLINE void save(Word* state) const {
    hn::Store(a_, Tag(), state);
    hn::Store(b_, Tag(), state + kLanes);
    hn::Store(c_, Tag(), state + 2 * kLanes);
    hn::Store(d_, Tag(), state + 3 * kLanes);
  }

  HWY_INLINE Vector draw() {
    const Vector result = hn::Add(hn::RotateRight<25>(hn::Add(a_, d_)), a_);
    const Vector shifted = hn::ShiftLeft<9>(b_);
    const Vector odd = hn::Xor(d_, b_);
    b_ = hn::Xor3(c_, a_, b_);
    c_ = hn::Xor3(c_, a_, shifted);
    a_ = hn::Xor(a_, odd);
    d_ = hn::RotateRight<21>(odd);
    return result;
  }

 private:
  Vector a_, b_, c_, d_;
};

// The sites from each word's second on, given the words that follow.
HWY_INLINE Vector next_sites(Vector words, Vector following) {
  return hn::Or(hn::ShiftRight<1>(words), hn::ShiftLeft<31>(following));
}

// Puts rings' first sites just past their last, where a step will look for them.
class RingEnds {
 public:
  explicit RingEnds(Ring ring)
      : shift_(ring.sites_in_last_word()), first_sites_(ring.first_sites()), last_sites_(ring.last_sites()) {}

  // For so many rings' last words, after which there is room for as many more.
  HWY_INLINE void close(Word* last, const Word* first, Index count) const {
    if (shift_ == kWordBits) {
      for (Index i = 0; i < count; ++i) last[count + i] = first[i];
      return;
    }
    const Index shift = shift_;
    const Word kept = last_sites_;
    const Word taken = first_sites_;
    SCREE_INDEPENDENT_ITERATIONS
    for (Index i = 0; i < count; ++i) last[i] = (last[i] & kept) | (first[i] & taken) << shift;
  }

 private:
  Index shift_;
  Word first_sites_;
  Word last_sites_;
};

struct Verdicts {
  Vector ones;
  Vector undecided;
  Vector tied;
};

// One draw of stage 2 in chance.hpp: decides the lowest undecided site in each half of each word.
HWY_INLINE void settle_lowest(Verdicts& bits, Vector draw, std::uint16_t digits) {
#if HWY_TARGET == HWY_SCALAR
  for (const Word shift : {0, 16}) {
    const Word half = bits.undecided.raw >> shift & 0xffff;
    const Word lowest = (half & -half) << shift;
    bits.undecided.raw ^= lowest;
    if ((draw.raw >> shift & 0xffff) < digits) bits.ones.raw |= lowest;
    if ((draw.raw >> shift & 0xffff) == digits) bits.tied.raw |= lowest;
  }
#else
  const hn::Repartition<std::uint16_t, Tag> halves;
  const auto undecided = hn::BitCast(halves, bits.undecided);
  const auto below_lowest = hn::Sub(undecided, hn::Set(halves, 1));
  const auto lowest = hn::AndNot(below_lowest, undecided);
  const auto drawn = hn::BitCast(halves, draw);
  const auto limit = hn::Set(halves, digits);
  bits.undecided = hn::BitCast(Tag(), hn::And(below_lowest, undecided));
  bits.ones = hn::Or(bits.ones, hn::BitCast(Tag(), hn::IfThenElseZero(hn::Lt(drawn, limit), lowest)));
  bits.tied = hn::Or(bits.tied, hn::BitCast(Tag(), hn::IfThenElseZero(hn::Eq(drawn, limit), lowest)));
#endif
}

// The random streams of one plane, for a list of words. The caller owns the arrays.
struct Streams {
  static constexpr Index kStateWords = 4;

  // Makes the first `count` streams ready for `row`. Philox is left to the compiler's vectoriser.
  HWY_NOINLINE void start(Index row, Index count) const {
    const Index first_row = row - row % stream_rows;
    const Index skipped = (row - first_row) * (chance.draws + (chance.after_digits > 0 ? kHalfWordDraws : 0));
    for (Index first = 0; first < count; first += kLanes) {
      Word* HWY_RESTRICT out = state + kStateWords * first;
      const WordKey base{seed, 0, 0, first_row, plane};
      SCREE_INDEPENDENT_ITERATIONS
#pragma GCC unroll 1
      for (Index lane = 0; lane < kLanes; ++lane) {
        const auto drawn =
            philox_of({base.seed, lines[first + lane], words[first + lane], base.row, base.plane}, 0);
        for (Index i = 0; i < kStateWords; ++i) out[i * kLanes + lane] = drawn.v[i];
      }
      if (skipped == 0) continue;
      Xoshiro generator(out);
      for (Index i = 0; i < skipped; ++i) generator.draw();
      generator.save(out);
    }
  }

  // Stage 3 in chance.hpp: decides the remaining sites one by one.
  HWY_NOINLINE Vector settle_rest(Vector ones, Vector undecided, Vector tied, Index first, Index row) const {
    alignas(64) std::array<Word, kLanes> open{};
    alignas(64) std::array<Word, kLanes> ties{};
    hn::Store(hn::Or(undecided, tied), Tag(), open.data());
    hn::Store(tied, Tag(), ties.data());
    std::array<std::uint8_t, 8> lane_bits{};
    hn::StoreMaskBits(Tag(), hn::Ne(hn::Or(undecided, tied), hn::Zero(Tag())), lane_bits.data());
    for (unsigned lanes = lane_bits[0] | lane_bits[1] << 8; lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      const WordKey key{seed, lines[first + lane], words[first + lane], row, plane};
      Word more = 0;
      for (Word left = open[lane]; left != 0; left &= left - 1) {
        const Word bit = std::countr_zero(left);
        more |=
            Word{falls_below((ties[lane] >> bit & 1) != 0 ? chance.after_tie : chance.after_digits, key, bit)}
            << bit;
      }
      ones = hn::Or(
          ones, hn::IfThenElseZero(hn::Eq(hn::Iota(Tag(), 0), hn::Set(Tag(), lane)), hn::Set(Tag(), more)));
    }
    return ones;
  }

  // The next row's bits of a vector of words. `Long` is whether p has digits beyond the first stage.
  template <bool Long>
  HWY_INLINE Vector next(Index first, Index row) const {
    Xoshiro generator(state + kStateWords * first);
    Vector ones = hn::Set(Tag(), !Long && chance.certain ? ~Word{0} : 0);
    Vector decided = hn::Zero(Tag());
#pragma GCC unroll 6
    for (int i = 0; i < (Long ? kDigitDraws : chance.draws); ++i) {
      const Vector draw = generator.draw();
      ones = bit_logic::HWY_NAMESPACE::choose_bits(draw, hn::Set(Tag(), chance.digits[i]), ones);
      decided = hn::Or(decided, draw);
    }
    Verdicts bits{ones, hn::Not(decided), hn::Zero(Tag())};
#pragma GCC unroll 2
    for (int i = 0; Long && i < kHalfWordDraws; ++i) settle_lowest(bits, generator.draw(), chance.next_16);
    generator.save(state + kStateWords * first);
    if (HWY_LIKELY(!Long || hn::AllTrue(Tag(), hn::Eq(hn::Or(bits.undecided, bits.tied), hn::Zero(Tag())))))
      return bits.ones;
    return settle_rest(bits.ones, bits.undecided, bits.tied, first, row);
  }

  HWY_INLINE Vector next(Index first, Index row) const {
    return chance.after_digits > 0 ? next<true>(first, row) : next<false>(first, row);
  }

  Chance chance;
  std::uint64_t seed;
  Word plane;
  const Word* lines;
  const Word* words;
  Word* state;
  Index stream_rows = kStreamRows;
};

}  // namespace scree::percolation::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
