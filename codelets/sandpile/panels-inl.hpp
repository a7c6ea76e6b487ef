// The bit-sliced kernel's planes for AVX-512, and the copying of their ghosts. bit_layout.hpp has the layout.
//
// A height up to 7 is one bit in each of three planes. Ones and twos are its rest, and a bit in the fours is
// a toppling whose grains are still falling. Colour 0 topples first. On the chessboard, only it has fours.
#if defined(SCREE_SANDPILE_PANELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_SANDPILE_PANELS_INL
#undef SCREE_SANDPILE_PANELS_INL
#else
#define SCREE_SANDPILE_PANELS_INL
#endif

#include <hwy/highway.h>

#include "codelets/sandpile/bit_layout.hpp"

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
HWY_BEFORE_NAMESPACE();
namespace scree::sandpile::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using BitTag = hn::CappedTag<ChunkBits, kWidestVectorBytes / sizeof(ChunkBits)>;
using BitVector = hn::Vec<BitTag>;
inline constexpr Index kLanes = hn::MaxLanes(BitTag());
inline constexpr Index kChunkColumns = 2 * kLanes;

// Offsets into a row of a panel.
constexpr Index ones_of(Index colour) { return 2 * colour * kLanes; }
constexpr Index twos_of(Index colour) { return (2 * colour + 1) * kLanes; }
constexpr Index fours_of(Index colour) { return (4 + colour) * kLanes; }
constexpr Index falling_colours(Order order) { return order == Order::synchronous ? 2 : 1; }
// Only with sinks: the cells that are not one.
constexpr Index live_of(Order order, Index colour) { return fours_of(falling_colours(order) + colour); }

HWY_INLINE BitVector load_bits(const ChunkBits* from) { return hn::Load(BitTag(), from); }
HWY_INLINE void store_bits(BitVector bits, ChunkBits* to) { hn::Store(bits, BitTag(), to); }
HWY_INLINE BitVector in_every_lane(ChunkBits bits) { return hn::Set(BitTag(), bits); }
HWY_INLINE BitVector blend(BitVector mask, BitVector where_set, BitVector elsewhere) {
  return hn::Xor(elsewhere, hn::And(mask, hn::Xor(where_set, elsewhere)));
}
HWY_INLINE bool any_bit(BitVector bits) { return !hn::AllTrue(BitTag(), hn::Eq(bits, hn::Zero(BitTag()))); }

// A cell is in one of these sets if it is in the mask of its columns' parity, and in that of its row.
struct CellSet {
  ChunkBits* columns;
  ChunkBits* rows;
};

struct Panels : BitLayout {
  explicit Panels(const BitPlanes& its_planes) : BitLayout(of(its_planes, kLanes)), planes(its_planes) {}

  Index pitch() const { return vectors_in_row * kLanes; }
  ChunkBits* row(Index panel, Index index) const {
    return reinterpret_cast<ChunkBits*>(planes.memory) +
           (panel * stored_rows() + spare_rows() + index) * pitch();
  }
  // Whether that colour has the even columns of the row, or the odd ones.
  Index parity(Index index, Index colour) const { return (index + planes.first_colour + colour) & 1; }

  CellSet live(Index panel) const { return cell_set(panel, 0); }
  CellSet watched(Index panel) const { return cell_set(panel, 1); }
  // Here a cell need be in only one of the masks.
  CellSet relays(Index panel) const { return cell_set(panel, 2); }

  // Fills a set with the cells of `rect`, and with their ghosts if asked.
  void describe(Index panel, Rect rect, bool with_ghosts, const CellSet& set) const {
    std::fill_n(set.columns, 2 * kLanes, 0);
    std::fill_n(set.rows - spare_rows(), stored_rows(), 0);
    const Index beyond = with_ghosts ? spare_rows() : 0;
    for (Index strip = 0; strip < strips; ++strip) {
      const Index first = strip * strip_chunks;
      const ChunkBits bits =
          bits_of(panel, first, first + strip_chunks) & (with_ghosts ? ~ChunkBits{0} : own_bits(panel));
      if (bits == 0) continue;
      for (Index column = 0; column < kChunkColumns; ++column) {
        set.columns[column % 2 * kLanes + column / 2] |=
            bits_of(panel, first + divide_up(rect.left - column, kChunkColumns),
                    first + divide_up(rect.right - column, kChunkColumns));
      }
      const Index end = std::min(rect.bottom - strip * rows, rows + beyond);
      for (Index index = std::max(rect.top - strip * rows, -beyond); index < end; ++index)
        set.rows[index] |= bits;
    }
  }

  void refresh_ghosts(Index first_offset, Index end_offset) const {
    for (Index panel = 0; strips > 1 && panel < panels; ++panel) {
      copy_from_next_strip(panel, -1, first_offset, end_offset);
      copy_from_next_strip(panel, 1, first_offset, end_offset);
    }
    if (panels > 1) copy_between_panels(first_offset, end_offset);
  }

  const BitPlanes planes;

 private:
  CellSet cell_set(Index panel, Index which) const {
    ChunkBits* masks = reinterpret_cast<ChunkBits*>(planes.memory + plane_bytes()) + panel * mask_words();
    return {masks + 2 * which * kLanes, masks + 6 * kLanes + which * stored_rows() + spare_rows()};
  }

  // Fills the ghost rows above the panel's strips for a `direction` of -1, and those below for 1.
  void copy_from_next_strip(Index panel, Index direction, Index first_offset, Index end_offset) const {
    const Index distance = direction * strip_chunks;
    const Index end = std::min(end_own(panel) + distance, end_own(panels - 1));
    const Index top = direction < 0 ? -ghost_rows : rows;
    for (Index chunk = std::max<Index>(first_own(panel) + distance, 0); chunk < end;) {
      const Index source = panel_of(chunk);
      const Index next = std::min(end, end_own(source));
      const BitVector taken = in_every_lane(bits_of(panel, chunk - distance, next - distance));
      const Index shift = first_chunk(source) - first_chunk(panel) - distance;
      const BitVector up = in_every_lane(std::max<Index>(shift, 0));
      const BitVector down = in_every_lane(std::max<Index>(-shift, 0));
      const ChunkBits* from = row(source, top - direction * rows);
      ChunkBits* to = row(panel, top);
      for (Index left = ghost_rows, step = pitch(); left > 0; --left, from += step, to += step) {
        for (Index at = first_offset; at < end_offset; at += kLanes)
          store_bits(blend(taken, load_bits(from + at) << up >> down, load_bits(to + at)), to + at);
      }
      chunk = next;
    }
  }

  void copy_between_panels(Index first_offset, Index end_offset) const {
    const BitVector shift = in_every_lane(panel_step());
    const BitVector west = in_every_lane(bits_between(0, ghost_chunks));
    const BitVector east = in_every_lane(bits_between(kChunksInPanel - ghost_chunks, kChunksInPanel));
    const Index to_next = stored_rows() * pitch();
    const Index count = panels;
    ChunkBits* words = row(0, -ghost_rows);
    for (Index left = rows + 2 * ghost_rows, step = pitch(); left > 0; --left, words += step) {
      for (Index at = first_offset; at < end_offset; at += kLanes) {
        ChunkBits* here = words + at;
        BitVector own = load_bits(here);
        for (Index panel = 1; panel < count; ++panel, here += to_next) {
          const BitVector next = load_bits(here + to_next);
          store_bits(blend(east, next << shift, own), here);
          own = blend(west, own >> shift, next);
        }
        store_bits(own, here);
      }
    }
  }
};

}  // namespace scree::sandpile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
