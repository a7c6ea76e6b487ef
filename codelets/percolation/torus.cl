// Advances directed percolation in 2+1 dimensions by one row; torus.hpp has the layout and the planes. Each
// thread has one word, and keeps its random streams in the workspace from launch to launch.

// The ring's sites from the second of this word on.
FUNCTION u32 torus_next_sites(struct PercolationParameters p, GLOBAL const u32* ring, u32 word) {
  const bool ends_ring = word == p.ring_words - 1;
  return ring[word] >> 1 | (ring[ends_ring ? 0 : word + 1] & p.first_sites)
                               << (ends_ring ? p.sites_in_last_word - 1 : 31);
}

FUNCTION u32 torus_bits(GLOBAL char* workspace, struct PercolationParameters p, i64 at, u32 word, u32 torus,
                        u32 plane) {
  const struct ChanceDigits chance = plane == 0 ? p.chances[0] : p.chances[1];
  const u32 key_word = word | plane / 2 << 31;
  GLOBAL struct Quad* kept =
      (GLOBAL struct Quad*)(workspace + p.streams) + (i64)plane * p.width * p.lines + at;
  struct Quad state;
  if (p.is_first != 0 || p.row % PERCOLATION_TORUS_STREAM_ROWS == 0) {
    state = stream_at(chance, p.seed, key_word, torus, p.row, plane % 2, PERCOLATION_TORUS_STREAM_ROWS);
  } else {
    state = *kept;
  }
  const u32 bits = biased_bits(&state, chance, p.seed, key_word, torus, p.row, plane % 2);
  *kept = state;
  return bits;
}

KERNEL percolation_torus(GLOBAL char* workspace, struct PercolationParameters p) {
  const i64 at = BLOCK * BLOCK_THREADS + THREAD;
  if (at >= (i64)p.width * p.target_lines) return;
  const int line = (int)(at / p.width);
  const u32 column = (u32)(at - (i64)line * p.width);
  const u32 word = column % p.ring_words;
  GLOBAL const u32* ring = (GLOBAL const u32*)(workspace + p.from) + (column - word);
  GLOBAL const u32* own = ring + (i64)line * p.width;
  GLOBAL const u32* next = ring + (i64)(line + 1 < p.lines ? line + 1 : 0) * p.width;
  const u32 a = own[word];
  const u32 b = torus_next_sites(p, own, word);
  const u32 c = next[word];
  const u32 d = torus_next_sites(p, next, word);

  const u32 key_word = (u32)((p.first_line + (i64)line) % p.torus_lines) * p.ring_words + word;
  const u32 torus = p.first_torus + column / p.ring_words;
  const u32 odd = a ^ b ^ c;
  u32 wet = (p.kind == 0 ? a | b | c | d : odd ^ d) & torus_bits(workspace, p, at, key_word, torus, 0);
  if (p.kind != 0) {
    wet |= ((a & b) | (c & (a | b))) & torus_bits(workspace, p, at, key_word, torus, 1);
    wet |= odd & d & torus_bits(workspace, p, at, key_word, torus, 2);
  }
  if (word == p.ring_words - 1) wet &= p.last_sites;
  ((GLOBAL u32*)(workspace + p.to))[at] = wet;
  if (p.is_last != 0 && wet != 0) *(GLOBAL int*)(workspace + p.report) = 1;
}
