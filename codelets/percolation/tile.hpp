// The CPU kernel of directed percolation. A tile is a rectangle of words: each line holds replicas as
// ring.hpp describes, and each step replaces it with the lattice's next row.
#pragma once

#include <array>
#include <cstddef>

#include "codelets/percolation/ring.hpp"
#include "scree/geometry/view.hpp"

namespace scree::percolation {

// The update rules. A site's parents are a, at its own index in the previous row, and b, at the next index. u
// and v are its two random bits.
enum class Kind {
  site,           // (a | b) & u
  bond,           // a & u | b & v
  domany_kinzel,  // (a ^ b) & u | a & b & v
};

struct Thresholds {
  Kind kind = Kind::site;
  std::array<double, 2> chances{};  // the probabilities that u and v are 1
  std::uint64_t seed = 0;
};

struct TileJob {
  Thresholds thresholds;
  Ring ring{1};
  View<Word> words;  // each line is a whole ring, or `owned` words and then a halo that may wrap round
  Index owned = 0;
  Index first_word = 0;  // within the ring
  Index first_line = 0;
  Index row = 0;  // the number of steps already taken
  Index steps = 0;
  std::byte* workspace = nullptr;
  std::uint64_t* wet_sites = nullptr;  // optional: for each step, the owned ones after it are added here
};

// A tile is worked through in blocks of lines with about this many words, which stay in the L1 cache.
inline constexpr Index kBlockWords = 768;

// How many words of halo this many steps can reach.
constexpr Index halo_words(Ring ring, Index steps) {
  return divide_up(steps, kWordBits) + (ring.sites_in_last_word() < kWordBits ? 1 : 0);
}

Index workspace_bytes(Extent words) noexcept;

// Advances the owned words in place. A block of lines stops early once it has no wet site. Returns the steps
// taken, summed over the lines.
Index advance_tile(const TileJob& job) noexcept;

}  // namespace scree::percolation
