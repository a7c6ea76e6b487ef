// The bit-sliced kernel. Heights up to 7 are three planes: ones, twos and falling. The rectangle is cut into
// eight bands of rows, and bit b of a byte belongs to band b, so the stencil on the planes needs no shifts.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/sandpile/bits.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <array>

#include "codelets/sandpile/wavefront-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::sandpile::HWY_NAMESPACE {
namespace {

struct Bits {
  using Lane = std::uint8_t;
  using Vector = hn::Vec<Tag<Lane>>;
  static constexpr Index kBands = 8;
  static constexpr Index kRestPlanes = 2;
  using BandRows = std::array<Lane*, kBands>;

  static Lane band_mask(Index band) { return static_cast<Lane>(1U << band); }
  static std::uint64_t in_band(Lane falling, Index band) { return falling >> band & 1U; }

  // `absorb` adds two pairs of bits to the two-bit rest, and returns the carry: three full adders.
  // A pair is one of its bits and what `pair` made of both.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  static HWY_INLINE Vector pair(Vector /*first*/, Vector second) { return second; }

  static HWY_INLINE Vector majority(Vector a, Vector b, Vector c) {
    return Vector{_mm512_ternarylogic_epi64(a.raw, b.raw, c.raw, 0xE8)};
  }

  static HWY_INLINE Vector absorb(Lane* rest, Vector a, Vector a_pair, Vector b, Vector b_pair) {
    const Tag<Lane> tag;
    const Vector ones = load_once(rest);
    const Vector twos = load_once(rest + hn::Lanes(tag));
    const Vector partial = hn::Xor3(ones, a, a_pair);
    const Vector a_carry = majority(ones, a, a_pair);
    const Vector b_carry = majority(partial, b, b_pair);
    hn::Store(hn::Xor3(partial, b, b_pair), tag, rest);
    hn::Store(hn::Xor3(twos, a_carry, b_carry), tag, rest + hn::Lanes(tag));
    return majority(twos, a_carry, b_carry);
  }
#else
  static HWY_INLINE Vector pair(Vector first, Vector second) { return hn::Xor(first, second); }

  // Without ternary logic, it saves an operation to keep each carry xor `partial`.
  static HWY_INLINE Vector absorb(Lane* rest, Vector a, Vector a_pair, Vector b, Vector b_pair) {
    const Tag<Lane> tag;
    const Vector ones = load_once(rest);
    const Vector twos = load_once(rest + hn::Lanes(tag));
    const Vector partial = hn::Xor(ones, a_pair);
    const Vector a_carry = hn::Or(hn::Xor(a, ones), a_pair);
    const Vector b_carry = hn::AndNot(b_pair, hn::Xor(b, partial));
    const Vector one_carry = hn::Xor(a_carry, b_carry);
    const Vector new_twos = hn::Xor(twos, one_carry);
    hn::Store(hn::Xor(partial, b_pair), tag, rest);
    hn::Store(new_twos, tag, rest + hn::Lanes(tag));
    return hn::Xor(hn::Or(hn::Xor(hn::Xor(a_carry, partial), twos), one_carry), new_twos);
  }
#endif

  // One plane can't hold two topplings, so the second waits in `held`.
  static void merge(Lane* falling, Lane* held, Index length) {
    for (Index i = 0; i < length; ++i) {
      const Lane both = falling[i] & held[i];
      falling[i] |= held[i];
      held[i] = both;
    }
  }

  static void pack(View<Lane> cells, const Planes<Bits>& planes, Index row) {
    for_each_chunk<false>(cells, planes, row, [&](const BandRows& bands, Index column, Index i) HWY_ATTR {
      Vector even0, even1, even2, odd0, odd1, odd2;
      slice(bands, column, even0, even1, even2);
      slice(bands, column + planes.lanes, odd0, odd1, odd2);
      unzip(even0, odd0, planes.rest(row, 0) + 2 * i, planes.rest(row, 1) + 2 * i);
      unzip(even1, odd1, planes.rest(row, 0) + 2 * i + planes.lanes, planes.rest(row, 1) + 2 * i + planes.lanes);
      unzip(even2, odd2, planes.falling(0, row, 0) + i, planes.falling(0, row, 1) + i);
    });
  }

  static void unpack(const Planes<Bits>& planes, Index row, const Lane* even_falling, const Lane* odd_falling,
                     View<Lane> cells) {
    const Tag<Lane> tag;
    const Lane* even = planes.rest(row, 0);
    const Lane* odd = planes.rest(row, 1);
    for_each_chunk<true>(cells, planes, row, [&](const BandRows& bands, Index column, Index i) HWY_ATTR {
      alignas(kWidestVectorBytes) std::array<Chunk, 3> zipped;
      const Index twos = 2 * i + planes.lanes;
      hn::StoreInterleaved2(hn::Load(tag, even + 2 * i), hn::Load(tag, odd + 2 * i), tag, zipped[0].data());
      hn::StoreInterleaved2(hn::Load(tag, even + twos), hn::Load(tag, odd + twos), tag, zipped[1].data());
      hn::StoreInterleaved2(hn::Load(tag, even_falling + i), hn::Load(tag, odd_falling + i), tag,
                            zipped[2].data());
      for (const Index half : {Index{0}, planes.lanes}) {
        unslice(hn::Load(tag, &zipped[0][half]), hn::Load(tag, &zipped[1][half]),
                hn::Load(tag, &zipped[2][half]), bands, column + half);
      }
    });
  }

 private:
  using Chunk = std::array<Lane, 2 * kWidestVectorBytes>;

  // Calls `action(bands, column, lane index)` for each two vectors of columns. What sticks out of the
  // rectangle, to the right or below, reads as zeros and is not written.
  template <bool kWrites, class Action>
  static HWY_INLINE void for_each_chunk(View<Lane> cells, const Planes<Bits>& planes, Index row,
                                        const Action& action) {
    const Index live_bands = divide_up(cells.height() - row, planes.rows);
    Lane* outside = planes.spare(4);
    if (live_bands < kBands) std::memset(outside, 0, 2 * planes.length);
    BandRows bands;
    for (Index band = 0; band < kBands; ++band) {
      bands[band] = band < live_bands ? cells.row(row + band * planes.rows) : outside;
    }

    const Index chunk = 2 * planes.lanes;
    Index column = 0;
    for (; column + chunk <= cells.width(); column += chunk) action(bands, column, column / 2);
    const Index left_over = cells.width() - column;
    if (left_over == 0) return;

    std::array<Chunk, kBands> tails{};
    BandRows tail_rows;
    for (Index band = 0; band < kBands; ++band) {
      tail_rows[band] = tails[band].data();
      std::memcpy(tail_rows[band], bands[band] + column, left_over);
    }
    action(tail_rows, 0, column / 2);
    if constexpr (kWrites) {
      for (Index band = 0; band < kBands; ++band) std::memcpy(bands[band] + column, tail_rows[band], left_over);
    }
  }

  template <int kShift>
  static HWY_INLINE void swap_bits(Vector& high, Vector& low, Lane mask) {
    const Vector differing = hn::And(hn::Xor(hn::ShiftRight<kShift>(high), low), hn::Set(Tag<Lane>(), mask));
    low = hn::Xor(low, differing);
    high = hn::Xor(high, hn::ShiftLeft<kShift>(differing));
  }

  // Within each nibble, bit j of vector i trades places with bit i of vector j.
  static HWY_INLINE void transpose(Vector& v0, Vector& v1, Vector& v2, Vector& v3) {
    swap_bits<2>(v0, v2, 0x33);
    swap_bits<2>(v1, v3, 0x33);
    swap_bits<1>(v0, v1, 0x55);
    swap_bits<1>(v2, v3, 0x55);
  }

  static HWY_INLINE Vector two_bands(const BandRows& bands, Index band, Index column) {
    const Tag<Lane> tag;
    const Vector tallest = hn::Set(tag, kTallestInBits);
    return hn::Or(hn::Min(hn::LoadU(tag, bands[band] + column), tallest),
                  hn::ShiftLeft<4>(hn::Min(hn::LoadU(tag, bands[band + 4] + column), tallest)));
  }

  static HWY_INLINE void slice(const BandRows& bands, Index column, Vector& ones, Vector& twos, Vector& fours) {
    ones = two_bands(bands, 0, column);
    twos = two_bands(bands, 1, column);
    fours = two_bands(bands, 2, column);
    Vector eights = two_bands(bands, 3, column);
    transpose(ones, twos, fours, eights);
  }

  // The cells still hold their old heights, and keep what `slice` left of them.
  static HWY_INLINE void put_back(Vector heights, Lane* cells) {
    const Tag<Lane> tag;
    hn::StoreU(hn::Add(heights, hn::SaturatedSub(hn::LoadU(tag, cells), hn::Set(tag, kTallestInBits))), tag,
               cells);
  }

  static HWY_INLINE void put_back_two_bands(Vector nibbles, const BandRows& bands, Index band, Index column) {
    put_back(hn::And(nibbles, hn::Set(Tag<Lane>(), 0x0F)), bands[band] + column);
    put_back(hn::ShiftRight<4>(nibbles), bands[band + 4] + column);
  }

  static HWY_INLINE void unslice(Vector ones, Vector twos, Vector fours, const BandRows& bands, Index column) {
    Vector eights = hn::Zero(Tag<Lane>());
    transpose(ones, twos, fours, eights);
    put_back_two_bands(ones, bands, 0, column);
    put_back_two_bands(twos, bands, 1, column);
    put_back_two_bands(fours, bands, 2, column);
    put_back_two_bands(eights, bands, 3, column);
  }

  static HWY_INLINE void unzip(Vector left, Vector right, Lane* even, Lane* odd) {
    const Tag<Lane> tag;
#if HWY_TARGET == HWY_SCALAR
    hn::Store(left, tag, even);
    hn::Store(right, tag, odd);
#else
    hn::Store(hn::ConcatEven(tag, right, left), tag, even);
    hn::Store(hn::ConcatOdd(tag, right, left), tag, odd);
#endif
  }
};

}  // namespace

SweepResult sweep_bits(RawView cells, const SweepJob& job) {
  return run_wavefront<Bits>(cells.as<std::uint8_t>(), job);
}

}  // namespace scree::sandpile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree::sandpile {

HWY_EXPORT(sweep_bits);
SweepResult sweep_bits(RawView cells, const SweepJob& job) noexcept {
  return HWY_DYNAMIC_DISPATCH(sweep_bits)(cells, job);
}

}  // namespace scree::sandpile
#endif
