// The bit-sliced kernel for processors with 16 vector registers, too few for a pipeline of sweeps.
//
// A height up to 7 is stored as one bit in each of three planes: ones, twos and fours. A set bit in the fours
// means that the cell topples, so that is the falling plane of planes-inl.hpp. The rectangle is cut into
// eight strips of rows, and bit b of each byte belongs to strip b, so the stencil needs no bit shifts.
#if defined(SCREE_SANDPILE_STRIPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_SANDPILE_STRIPS_INL
#undef SCREE_SANDPILE_STRIPS_INL
#else
#define SCREE_SANDPILE_STRIPS_INL
#endif

#include <array>

#include "codelets/sandpile/bit_targets.hpp"
#include "codelets/sandpile/wavefront-inl.hpp"

#if !(HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3)
HWY_BEFORE_NAMESPACE();
namespace scree::sandpile::HWY_NAMESPACE {

struct Bits {
  using Lane = std::uint8_t;
  using Vector = hn::Vec<Tag<Lane>>;
  static constexpr Index kStrips = 8;
  static constexpr Index kRestPlanes = 2;

  static Lane strip_mask(Index strip) { return static_cast<Lane>(1U << strip); }

  // `absorb` adds four neighbours' bits to the two-bit rest with three full adders, and returns the carry:
  // the cells that topple next. It gets the neighbours in two pairs, each as its first bit and the result of
  // `pair`.
  static HWY_INLINE Vector pair(Vector first, Vector second) { return hn::Xor(first, second); }

  // One operation is saved by computing each carry xor `partial` in place of
  // the carry itself. Each plane of the rest is read only once, so its load can be an operand of the xor.
  static HWY_INLINE Vector absorb(Lane* rest, Vector a, Vector a_pair, Vector b, Vector b_pair) {
    const Tag<Lane> tag;
    const Vector partial = pinned(hn::Xor(a_pair, hn::Load(tag, rest)));
    const Vector a_carry = hn::Or(hn::Xor(a, partial), a_pair);
    const Vector b_carry = hn::AndNot(b_pair, hn::Xor(b, partial));
    const Vector one_carry = hn::Xor(a_carry, b_carry);
    const Vector twos = pinned(hn::Xor(one_carry, hn::Load(tag, rest + hn::Lanes(tag))));
    hn::Store(hn::Xor(partial, b_pair), tag, rest);
    hn::Store(twos, tag, rest + hn::Lanes(tag));
    return hn::Or(hn::AndNot(one_carry, hn::Xor(a_carry, partial)), hn::AndNot(twos, one_carry));
  }
};

inline Planes<Bits> planes_of(const BitPlanes& layout) {
  return {layout.extent, layout.order, layout.memory, layout.with_sinks};
}

// Copies cells to another integer type, and returns the bitwise or of all of them. The inner loop has a fixed
// length so that the compiler turns it into vector instructions.
template <class From, class To>
HWY_INLINE From copy_run(const From* HWY_RESTRICT from, Index count, To* HWY_RESTRICT to) {
  constexpr Index kBlock = 16;
  std::array<From, kBlock> seen{};
  Index done = 0;
  for (; done + kBlock <= count; done += kBlock) {
#pragma GCC unroll 1
    for (Index i = 0; i < kBlock; ++i) {
      seen[i] |= from[done + i];
      to[done + i] = static_cast<To>(from[done + i]);
    }
  }
  From all = 0;
  for (const From bits : seen) all |= bits;
  for (; done < count; ++done) {
    all |= from[done];
    to[done] = static_cast<To>(from[done]);
  }
  return all;
}

// Moves one row of cells to and from its strip, a chunk of columns at a time.
class StripRow {
 public:
  // Half of the widest vector, so that halos of 64 columns are whole chunks on every machine.
  using ChunkTag = hn::CappedTag<std::uint8_t, kWidestVectorBytes / 2>;
  using Vector = hn::Vec<ChunkTag>;

  StripRow(const Planes<Bits>& planes, const BitPlanes& layout, Index row, Index strip)
      : rest_{planes.rest(row, 0), planes.rest(row, 1)},
        falling_{planes.falling(0, row, 0), planes.falling(0, row, 1)},
        may_fall_{still_falling(layout.order, layout.first_colour, row, 0),
                  still_falling(layout.order, layout.first_colour, row, 1)},
        strip_(Bits::strip_mask(strip)) {}

  template <class Cell>
  HWY_INLINE bool store(Index left, Index right, const Cell* cells) const {
    const ChunkTag tag;
    Vector too_tall = hn::Zero(tag);
    Cell seen = 0;
    for (Index column = left - left % chunk(); column < right; column += chunk()) {
      const Index first = std::max(column, left);
      const Index count = std::min(column + chunk(), right) - first;
      const Cell* source = cells + (first - left);
      if (sizeof(Cell) == 1 && count == chunk()) {
        too_tall = hn::Or(too_tall, store_chunk(column, reinterpret_cast<const std::uint8_t*>(source)));
        continue;
      }
      Staged staged;
      if (count < chunk()) load_chunk(column, staged.data());
      seen |= copy_run(source, count, &staged[first - column]);
      too_tall = hn::Or(too_tall, store_chunk(column, staged.data()));
    }
    return seen <= kTallestInBits && hn::AllTrue(tag, hn::Eq(too_tall, hn::Zero(tag)));
  }

  template <class Cell>
  HWY_INLINE void load(Index left, Index right, Cell* cells) const {
    for (Index column = left - left % chunk(); column < right; column += chunk()) {
      const Index first = std::max(column, left);
      const Index count = std::min(column + chunk(), right) - first;
      if (sizeof(Cell) == 1 && count == chunk()) {
        load_chunk(column, reinterpret_cast<std::uint8_t*>(cells + (first - left)));
        continue;
      }
      Staged staged;
      load_chunk(column, staged.data());
      copy_run(&staged[first - column], count, cells + (first - left));
    }
  }

  // The same for bytes, between multiples of `kWidestVectorBytes`.
  HWY_INLINE Vector store_chunks(Index left, Index right, const std::uint8_t* cells, Vector too_tall) const {
    for (Index column = left; column < right; column += chunk(), cells += chunk())
      too_tall = hn::Or(too_tall, store_chunk(column, cells));
    return too_tall;
  }

  HWY_INLINE void load_chunks(Index left, Index right, std::uint8_t* cells) const {
    for (Index column = left; column < right; column += chunk(), cells += chunk()) load_chunk(column, cells);
  }

 private:
  using Staged = std::array<std::uint8_t, kWidestVectorBytes>;

  static Index chunk() { return 2 * static_cast<Index>(hn::Lanes(ChunkTag())); }
  static Index lanes() { return static_cast<Index>(hn::Lanes(Tag<std::uint8_t>())); }

  // The address of a column in the plane of ones. Vectors of ones and of twos alternate in memory.
  std::uint8_t* ones(Index parity, Index column) const {
    const Index i = column >> 1;
    return rest_[parity] + 2 * i - (i & (lanes() - 1));
  }

  HWY_INLINE void store_plane(Vector heights, std::uint8_t weight, std::uint8_t* plane) const {
    const ChunkTag tag;
    const Vector strip = hn::Set(tag, strip_);
    const Vector bits = hn::IfThenElseZero(hn::TestBit(heights, hn::Set(tag, weight)), strip);
    hn::Store(hn::Or(hn::AndNot(strip, hn::Load(tag, plane)), bits), tag, plane);
  }

  HWY_INLINE Vector load_plane(std::uint8_t weight, const std::uint8_t* plane) const {
    const ChunkTag tag;
    return hn::IfThenElseZero(hn::TestBit(hn::Load(tag, plane), hn::Set(tag, strip_)), hn::Set(tag, weight));
  }

  // Returns the bits of `heights` that the planes can't hold, which are zero if all the heights fit.
  HWY_INLINE Vector store_parity(Index parity, Index column, Vector heights) const {
    store_plane(heights, 1, ones(parity, column));
    store_plane(heights, 2, ones(parity, column) + lanes());
    if (may_fall_[parity]) store_plane(heights, 4, falling_[parity] + (column >> 1));
    return hn::AndNot(hn::Set(ChunkTag(), may_fall_[parity] ? kTallestInBits : kTallestStable), heights);
  }

  HWY_INLINE Vector load_parity(Index parity, Index column) const {
    const Vector rest =
        hn::Or(load_plane(1, ones(parity, column)), load_plane(2, ones(parity, column) + lanes()));
    return may_fall_[parity] ? hn::Or(rest, load_plane(4, falling_[parity] + (column >> 1))) : rest;
  }

  HWY_INLINE Vector store_chunk(Index column, const std::uint8_t* heights) const {
    Vector even;
    Vector odd;
    hn::LoadInterleaved2(ChunkTag(), heights, even, odd);
    return hn::Or(store_parity(0, column, even), store_parity(1, column, odd));
  }

  HWY_INLINE void load_chunk(Index column, std::uint8_t* heights) const {
    hn::StoreInterleaved2(load_parity(0, column), load_parity(1, column), ChunkTag(), heights);
  }

  const std::array<std::uint8_t*, 2> rest_;
  const std::array<std::uint8_t*, 2> falling_;
  const std::array<bool, 2> may_fall_;
  const std::uint8_t strip_;
};

// Calls `action(StripRow, row within where)` for each row, until it returns false. The rows that share the
// same bytes, one from each strip, are visited together, while those bytes are in the cache.
template <class Action>
HWY_INLINE bool for_each_row(const BitPlanes& layout, Rect where, const Action& action) {
  const Planes<Bits> planes = planes_of(layout);
  Index first_strip = where.top / planes.rows;
  Index row = where.top % planes.rows;
  for (Index first = 0; first < std::min(where.height(), planes.rows); ++first) {
    for (Index index = first, strip = first_strip; index < where.height(); index += planes.rows, ++strip) {
      if (!action(StripRow(planes, layout, row, strip), index)) return false;
    }
    if (++row == planes.rows) {
      row = 0;
      ++first_strip;
    }
  }
  return true;
}

template <class Cell>
HWY_FLATTEN bool slice_cells(const BitPlanes& planes, Rect where, View<Cell> cells) {
  return for_each_row(planes, where, [=](const StripRow& row, Index index) HWY_ATTR {
    return row.store(where.left, where.right, cells.row(index));
  });
}

template <class Cell>
HWY_FLATTEN void unslice_cells(const BitPlanes& planes, Rect where, View<Cell> cells) {
  for_each_row(planes, where, [=](const StripRow& row, Index index) HWY_ATTR {
    row.load(where.left, where.right, cells.row(index));
    return true;
  });
}

// Most halos and edges are such, and loops that know it save a third of their time.
inline bool is_whole_chunks(Rect where, RawView cells) {
  return cells.cell_bytes() == 1 && where.left % kWidestVectorBytes == 0 &&
         where.right % kWidestVectorBytes == 0;
}

HWY_NOINLINE HWY_FLATTEN inline bool slice_chunks(BitPlanes planes, Rect where, View<std::uint8_t> cells) {
  const StripRow::ChunkTag tag;
  StripRow::Vector too_tall = hn::Zero(tag);
  for_each_row(planes, where, [&](const StripRow& row, Index index) HWY_ATTR {
    too_tall = row.store_chunks(where.left, where.right, cells.row(index), too_tall);
    return true;
  });
  return hn::AllTrue(tag, hn::Eq(too_tall, hn::Zero(tag)));
}

HWY_NOINLINE HWY_FLATTEN inline void unslice_chunks(BitPlanes planes, Rect where, View<std::uint8_t> cells) {
  for_each_row(planes, where, [=](const StripRow& row, Index index) HWY_ATTR {
    row.load_chunks(where.left, where.right, cells.row(index));
    return true;
  });
}

inline bool slice(const BitPlanes& planes, Rect where, RawView cells) {
  if (is_whole_chunks(where, cells)) return slice_chunks(planes, where, cells.as<std::uint8_t>());
  return visit_unsigned(cells, [&](auto typed) { return slice_cells(planes, where, typed); });
}

inline void unslice(const BitPlanes& planes, Rect where, RawView cells) {
  if (is_whole_chunks(where, cells)) return unslice_chunks(planes, where, cells.as<std::uint8_t>());
  visit_unsigned(cells, [&](auto typed) { unslice_cells(planes, where, typed); });
}

inline void mark_sinks(const BitPlanes& planes, const Sinks& sinks) { planes_of(planes).mark(sinks); }

inline SweepResult sweep_planes(const BitPlanes& planes, const SweepJob& job, Adder /*adder*/) {
  return run_wavefront(planes_of(planes), job);
}

inline Adder usual_adder() { return Adder::fewest; }

inline Index used_plane_bytes(Extent extent, bool with_sinks) {
  return (round_up(divide_up(extent.height, Bits::kStrips), 2) + 3) *
         ((with_sinks ? 5 : 4) * round_up(extent.width, 2 * kWidestVectorBytes) +
          (with_sinks ? 3 : 2) * kWidestVectorBytes);
}

inline bool uses_panels() { return false; }

}  // namespace scree::sandpile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
