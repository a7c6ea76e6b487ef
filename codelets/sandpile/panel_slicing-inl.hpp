// Moves heights into panels, and out again.
#if defined(SCREE_SANDPILE_PANEL_SLICING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_SANDPILE_PANEL_SLICING_INL
#undef SCREE_SANDPILE_PANEL_SLICING_INL
#else
#define SCREE_SANDPILE_PANEL_SLICING_INL
#endif

#include <array>

#include "codelets/sandpile/panels-inl.hpp"

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
HWY_BEFORE_NAMESPACE();
namespace scree::sandpile::HWY_NAMESPACE {

// A chunk's heights, as a pair of bytes for each lane.
using PairTag = hn::Rebind<std::uint16_t, BitTag>;

// One row of one panel, in registers. Colour 0 has the columns of `kParity`.
template <Order kOrder, Index kParity>
class PanelRow {
  static constexpr Index kPlanes = 4 + falling_colours(kOrder);

  // The bit of a pair of heights that a plane holds.
  static constexpr ChunkBits weight_of(Index plane) {
    const Index colour = plane < 4 ? plane / 2 : plane - 4;
    return (plane < 4 ? 1U << (plane % 2) : 4U) << (colour == kParity ? 0 : 8);
  }

 public:
  explicit HWY_INLINE PanelRow(const ChunkBits* words) {
    for (Index plane = 0; plane < kPlanes; ++plane) planes_[plane] = load_bits(words + plane * kLanes);
  }

  HWY_INLINE void store(ChunkBits* words) const {
    for (Index plane = 0; plane < kPlanes; ++plane) store_bits(planes_[plane], words + plane * kLanes);
  }

  HWY_INLINE void clear(ChunkBits chunks) {
    for (BitVector& plane : planes_) plane = hn::AndNot(in_every_lane(chunks), plane);
  }

  // The chunk must be clear. Returns the pairs of heights.
  HWY_INLINE BitVector put(BitVector chunk, const std::uint8_t* heights) {
    const BitVector pairs =
        hn::PromoteTo(BitTag(), hn::LoadU(PairTag(), reinterpret_cast<const std::uint16_t*>(heights)));
    for (Index plane = 0; plane < kPlanes; ++plane)
      planes_[plane] = or_where(hn::TestBit(pairs, in_every_lane(weight_of(plane))), planes_[plane], chunk);
    return pairs;
  }

  HWY_INLINE void get(BitVector chunk, std::uint8_t* heights) const {
    BitVector pairs = hn::Zero(BitTag());
    for (Index plane = 0; plane < kPlanes; ++plane)
      pairs = or_where(hn::TestBit(planes_[plane], chunk), pairs, in_every_lane(weight_of(plane)));
    hn::StoreU(hn::DemoteTo(PairTag(), hn::BitCast(hn::RebindToSigned<BitTag>(), pairs)), PairTag(),
               reinterpret_cast<std::uint16_t*>(heights));
  }

  // The bits of pairs of heights that no plane holds.
  static HWY_INLINE BitVector beyond_planes(BitVector pairs) {
    ChunkBits held = 0;
    for (Index plane = 0; plane < kPlanes; ++plane) held |= weight_of(plane);
    return hn::AndNot(in_every_lane(held), pairs);
  }

 private:
  static HWY_INLINE BitVector or_where(hn::Mask<BitTag> mask, BitVector bits, BitVector more) {
    return BitVector{_mm512_mask_or_epi32(bits.raw, mask.raw, bits.raw, more.raw)};
  }

  std::array<BitVector, kPlanes> planes_;
};

// The part of a rectangle that lies in one strip and one panel.
struct Piece {
  ChunkBits* words;  // of its first row
  Index pitch;
  Index parity;     // of colour 0 in its first row
  Index first_bit;  // of its first chunk
  Index skipped;    // columns of that chunk
  Rect cells;       // within the rectangle
};

template <class Action>
HWY_INLINE void for_each_piece(const Panels& panels, Rect where, const Action& action) {
  for (Index top = where.top; top < where.bottom;) {
    const Index strip = top / panels.rows;
    const Index bottom = std::min(where.bottom, (strip + 1) * panels.rows);
    for (Index left = where.left; left < where.right;) {
      const Index chunk = strip * panels.strip_chunks + left / kChunkColumns;
      const Index panel = panels.panel_of(chunk);
      const Index right =
          std::min(where.right, (panels.end_own(panel) - strip * panels.strip_chunks) * kChunkColumns);
      action(Piece{panels.row(panel, top % panels.rows), panels.pitch(), panels.parity(top, 0),
                   chunk - panels.first_chunk(panel), left % kChunkColumns,
                   Rect{left, top, right, bottom}.relative_to(where)});
      left = right;
    }
    top = bottom;
  }
}

// Whole chunks of a row of bytes, from that bit on. Returns the bits of heights that don't fit.
template <bool kSlices, Order kOrder, Index kParity>
HWY_INLINE BitVector move_chunks(ChunkBits* words, Index first_bit, Index chunks, std::uint8_t* heights) {
  PanelRow<kOrder, kParity> row(words);
  BitVector seen = hn::Zero(BitTag());
  BitVector chunk = in_every_lane(ChunkBits{1} << first_bit);
  if constexpr (kSlices) row.clear(bits_between(first_bit, first_bit + chunks));
  for (; chunks > 0; --chunks, heights += kChunkColumns, chunk = hn::Add(chunk, chunk)) {
    if constexpr (kSlices) {
      seen = hn::Or(seen, row.put(chunk, heights));
    } else {
      row.get(chunk, heights);
    }
  }
  if constexpr (kSlices) row.store(words);
  return row.beyond_planes(seen);
}

template <bool kSlices, Order kOrder>
HWY_INLINE BitVector move_row(const Piece& piece, Index row, Index skipped_chunks, Index chunks,
                              std::uint8_t* heights) {
  ChunkBits* words = piece.words + row * piece.pitch;
  const Index first_bit = piece.first_bit + skipped_chunks;
  return ((piece.parity + row) & 1) == 0 ? move_chunks<kSlices, kOrder, 0>(words, first_bit, chunks, heights)
                                         : move_chunks<kSlices, kOrder, 1>(words, first_bit, chunks, heights);
}

// Wide cells, and parts of chunks, go through a row of bytes. Returns whether all the heights fit.
template <bool kSlices, Order kOrder>
bool move_piece(const Piece piece, const RawView cells) {
  const Index width = cells.width();
  const Index chunks = divide_up(piece.skipped + width, kChunkColumns);
  const bool is_direct = cells.cell_bytes() == 1 && chunks * kChunkColumns == width;
  HWY_ALIGN std::array<std::uint8_t, kChunksInPanel * kChunkColumns> staged;
  BitVector too_tall = hn::Zero(BitTag());
  bool fits = true;
  for (Index row = 0; row < cells.height(); ++row) {
    auto* heights = is_direct ? reinterpret_cast<std::uint8_t*>(cells.row(row)) : staged.data();
    if (kSlices && !is_direct) {
      if (piece.skipped > 0) move_row<false, kOrder>(piece, row, 0, 1, heights);
      if ((piece.skipped + width) % kChunkColumns > 0)
        move_row<false, kOrder>(piece, row, chunks - 1, 1, heights + (chunks - 1) * kChunkColumns);
      visit_unsigned(cells, [&]<class Cell>(View<Cell> typed) HWY_ATTR {
        const Cell* from = typed.row(row);
        Cell seen = 0;
        for (Index i = 0; sizeof(Cell) > 1 && i < width; ++i) seen |= from[i];
        fits = fits && seen <= kTallestInBits;
        std::copy_n(from, width, heights + piece.skipped);
      });
    }
    too_tall = hn::Or(too_tall, move_row<kSlices, kOrder>(piece, row, 0, chunks, heights));
    if (!kSlices && !is_direct)
      visit_unsigned(
          cells, [&](auto typed) HWY_ATTR { std::copy_n(heights + piece.skipped, width, typed.row(row)); });
  }
  return fits && !any_bit(too_tall);
}

template <bool kSlices>
bool move_cells(const BitPlanes& planes, Rect where, RawView cells) {
  const auto move = planes.order == Order::synchronous ? move_piece<kSlices, Order::synchronous>
                                                       : move_piece<kSlices, Order::asynchronous>;
  bool fits = true;
  for_each_piece(Panels(planes), where,
                 [&](const Piece& piece) { fits = fits && move(piece, cells.window(piece.cells)); });
  return fits;
}

inline bool slice(const BitPlanes& planes, Rect where, RawView cells) {
  return move_cells<true>(planes, where, cells);
}

inline void unslice(const BitPlanes& planes, Rect where, RawView cells) {
  move_cells<false>(planes, where, cells);
}

inline void mark_sinks(const BitPlanes& planes, const Sinks& sinks) {
  if (!planes.with_sinks) return;
  const Panels panels(planes);
  for_each_piece(panels, Rect::of(planes.extent), [&](const Piece& piece) {
    for (Index row = 0; row < piece.cells.height(); ++row) {
      ChunkBits* words = piece.words + row * piece.pitch;
      sinks.window(piece.cells).for_each_live_run(row, [&](Index left, Index right) {
        for (Index column = 0; column < kChunkColumns; ++column) {
          words[live_of(planes.order, (piece.parity + row + column) & 1) + column / 2] |=
              bits_between(piece.first_bit + divide_up(left - column, kChunkColumns),
                           piece.first_bit + divide_up(right - column, kChunkColumns));
        }
      });
    }
  });
  panels.refresh_ghosts(live_of(planes.order, 0), panels.pitch());
}

}  // namespace scree::sandpile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
