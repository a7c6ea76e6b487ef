// Builds Philox's counter and key from the position of a word in the lattice.
#pragma once

#include <Random123/philox.h>

#include "codelets/percolation/chance.hpp"

namespace scree::percolation {

// Identifies one word of one row. A model with two probabilities draws two sets of random bits, called
// planes.
struct WordKey {
  std::uint64_t seed = 0;
  Word line = 0;
  Word word = 0;
  Index row = 0;
  Word plane = 0;
};

// `use` tells the draws for one word apart: 0 seeds its xoshiro stream, and other values serve `falls_below`.
[[gnu::always_inline]] inline philox4x32_ctr_t philox_of(const WordKey& key, Word use) {
  const auto row_high = static_cast<Word>(key.row >> 32);
  return philox4x32_R(
      10, {{key.word, key.line, static_cast<Word>(key.row), row_high | key.plane << 16 | use << 17}},
      {{static_cast<Word>(key.seed), static_cast<Word>(key.seed >> 32)}});
}

// Stage 3 in chance.hpp, for one site: returns whether a uniform random number is below `fraction`.
inline bool falls_below(double fraction, const WordKey& key, Word bit) {
  for (Word round = 1; fraction > 0; ++round) {
    for (const Word draw : philox_of(key, round << 5 | bit).v) {
      const Word digits = Chance::take_digits(fraction, 32);
      if (draw != digits) return draw < digits;
    }
  }
  return false;
}

}  // namespace scree::percolation
