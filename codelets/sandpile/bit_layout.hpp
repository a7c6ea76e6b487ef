// Where the bit-sliced kernel keeps each cell with AVX-512, so that its vectors are full at any width.
//
// A vector holds one chessboard colour of one row. Its 32-bit lanes are neighbouring pairs of columns, which
// make a chunk, and the 32 bits of a lane are neighbouring chunks, which make a panel. The rectangle is cut
// into strips of rows. These are laid side by side, with two sinks between them, and then cut into panels.
// Neighbouring strips and panels overlap by ghost cells.
#pragma once

#include "codelets/sandpile/bits.hpp"

namespace scree::sandpile {

using ChunkBits = std::uint32_t;
inline constexpr Index kChunksInPanel = 32;
inline constexpr Index kDeepestPipeline = 6;  // in steps: sweeps, or half-sweeps on the chessboard

// The bits from `first` up to `end`, of those that exist.
constexpr ChunkBits bits_between(Index first, Index end) {
  const auto below = [](Index bit) {
    return (std::uint64_t{1} << std::clamp<Index>(bit, 0, kChunksInPanel)) - 1;
  };
  return static_cast<ChunkBits>(below(end) & ~below(first));
}

// Chunks are numbered through all the strips.
struct BitLayout {
  // The fastest layout for vectors of that many lanes.
  static BitLayout of(const BitPlanes& planes, Index lanes);

  Index panel_of(Index chunk) const { return std::min((chunk - ghost_chunks) / panel_step(), panels - 1); }
  Index first_chunk(Index panel) const { return panel * panel_step(); }
  // A panel's chunks that are not ghosts.
  Index first_own(Index panel) const { return panel == 0 ? 0 : first_chunk(panel) + ghost_chunks; }
  Index end_own(Index panel) const {
    return panel + 1 == panels ? first_chunk(panel) + kChunksInPanel : first_own(panel + 1);
  }
  ChunkBits bits_of(Index panel, Index first, Index end) const {
    return bits_between(first - first_chunk(panel), end - first_chunk(panel));
  }
  ChunkBits own_bits(Index panel) const { return bits_of(panel, first_own(panel), end_own(panel)); }
  Index panel_step() const { return kChunksInPanel - 2 * ghost_chunks; }

  // A pipeline runs on past the ghost rows.
  Index spare_rows() const { return ghost_rows + kDeepestPipeline + 2; }
  Index stored_rows() const { return rows + 2 * spare_rows(); }
  Index plane_bytes() const {
    return panels * stored_rows() * vectors_in_row * lanes * Index{sizeof(ChunkBits)};
  }
  // The planes, then each panel's masks: six vectors for its columns, and three words for each row.
  Index mask_words() const { return round_up(6 * lanes + 3 * stored_rows(), lanes); }
  Index bytes() const { return plane_bytes() + panels * mask_words() * Index{sizeof(ChunkBits)}; }

  Index lanes = 0;
  Index vectors_in_row = 0;
  Index strips = 1;
  Index rows = 0;          // in a strip; even if there are several, so that a lane has one colour
  Index last_rows = 0;     // in the last strip
  Index strip_chunks = 0;  // from one strip to the next
  Index panels = 1;
  Index ghost_chunks = 0;    // at each end of a panel
  Index ghost_rows = 0;      // at each end of a strip
  Index steps_in_round = 0;  // after which the ghosts are out of date
};

}  // namespace scree::sandpile
