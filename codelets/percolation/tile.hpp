// Rows of directed percolation on a tile of words: a line of the tile is a line of the lattice.
#pragma once

#include <array>
#include <cstddef>

#include "codelets/percolation/ring.hpp"
#include "scree/geometry/view.hpp"

namespace scree::percolation {

// With a and b the parents, at a site's own index and the next, and u and v its bits in the two planes:
enum class Kind {
  site,           // (a | b) & u
  bond,           // a & u | b & v
  domany_kinzel,  // (a ^ b) & u | a & b & v
};

struct Dice {
  Kind kind = Kind::site;
  std::array<double, 2> chances{};  // of each plane
  std::uint64_t seed = 0;
};

struct TileJob {
  Dice dice;
  Ring ring{1};
  View<Word> words;  // a whole ring; or else `owned` words, and then a halo that may wrap
  Index owned = 0;
  Index first_word = 0;  // within the ring
  Index first_line = 0;
  Index row = 0;  // the number of steps already taken
  Index steps = 0;
  std::byte* workspace = nullptr;
};

// A tile is worked through in blocks of lines with about this many words, which stay in the L1 cache.
inline constexpr Index kBlockWords = 768;

// How many words of halo this many steps can reach.
constexpr Index halo_words(Ring ring, Index steps) {
  return divide_up(steps, kWordBits) + (ring.sites_in_last_word() < kWordBits ? 1 : 0);
}

Index workspace_bytes(Extent words) noexcept;

// Advances the owned words in place. Lines that die are left early; returns the steps taken, summed over
// lines.
Index advance_tile(const TileJob& job) noexcept;

// The bits alone, of one plane of one line: those of the steps from `row` on, a row of `bits` for each.
void draw_bits(const Dice& dice, Index plane, Index line, Index row, View<Word> bits) noexcept;

}  // namespace scree::percolation
