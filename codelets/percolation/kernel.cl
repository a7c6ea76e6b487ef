// Advances directed percolation by several rows. Each thread holds one word of sites, and makes its random
// bits in registers, as chance.hpp describes. A block of threads holds whole rings if they fit, and otherwise
// a part of one. Threads use shared memory only to read the next thread's word.

struct Quad {
  u32 a, b, c, d;
};

// Philox4x32-10, with the counter of philox.hpp.
FUNCTION struct Quad philox(u64 seed, u32 word, u32 line, i64 row, u32 plane, u32 use) {
  struct Quad counter = {word, line, (u32)row, (u32)(row >> 32) | plane << 16 | use << 17};
  UNROLL for (u32 round = 0; round < 10; ++round) {
    const struct Quad next = {
        MULTIPLY_HIGH(0xCD9E8D57U, counter.c) ^ counter.b ^ ((u32)seed + round * 0x9E3779B9U),
        0xCD9E8D57U * counter.c,
        MULTIPLY_HIGH(0xD2511F53U, counter.a) ^ counter.d ^ ((u32)(seed >> 32) + round * 0xBB67AE85U),
        0xD2511F53U * counter.a};
    counter = next;
  }
  return counter;
}

FUNCTION u32 xoshiro(struct Quad* state) {
  const struct Quad s = *state;
  const struct Quad next = {s.a ^ s.b ^ s.d, s.a ^ s.b ^ s.c, s.a ^ s.c ^ s.b << 9,
                            ROTATE_LEFT(s.b ^ s.d, 11)};
  *state = next;
  return s.a + ROTATE_LEFT(s.a + s.d, 7);
}

// The 32 binary digits of the probability that follow the first `skipped`.
FUNCTION u32 digits_after(struct ChanceDigits chance, int skipped) {
  const int shift = skipped - chance.zeros;
  if (shift <= -32 || shift >= 64) return 0;
  return (u32)((shift < 0 ? chance.digits >> -shift : chance.digits << shift) >> 32);
}

// Stage 3 in chance.hpp, for one site.
FUNCTION bool site_is_open(struct ChanceDigits chance, int skipped, u64 seed, u32 word, u32 line, i64 row,
                           u32 plane, u32 bit) {
  for (u32 turn = 0; skipped < chance.length; ++turn, skipped += 32) {
    const struct Quad draws = philox(seed, word, line, row, plane, (1 + turn / 4) << 5 | bit);
    const u32 draw = turn % 4 == 0 ? draws.a : turn % 4 == 1 ? draws.b : turn % 4 == 2 ? draws.c : draws.d;
    if (draw != digits_after(chance, skipped)) return draw < digits_after(chance, skipped);
  }
  return false;
}

FUNCTION u32 biased_bits(struct Quad* state, struct ChanceDigits chance, u64 seed, u32 word, u32 line,
                         i64 row, u32 plane) {
  const u32 head = digits_after(chance, 0);
  u32 ones = chance.is_certain != 0 ? ~0U : 0;
  u32 undecided = ~0U;
  UNROLL for (int digit = 6; digit >= 1; --digit) {
    if (digit > chance.length) continue;
    const u32 draw = xoshiro(state);
    ones = (head >> (32 - digit) & 1) != 0 ? ones | draw : ones & ~draw;
    undecided &= ~draw;
  }
  if (chance.length <= 6) return ones;

  const u32 next_16 = head >> 10 & 0xffff;
  u32 tied = 0;
  UNROLL for (int turn = 0; turn < 2; ++turn) {
    const u32 draw = xoshiro(state);
    UNROLL for (int shift = 0; shift <= 16; shift += 16) {
      const u32 waiting = undecided & 0xffffU << shift;
      const u32 lowest = waiting & (0 - waiting);
      undecided ^= lowest;
      if ((draw >> shift & 0xffff) < next_16) ones |= lowest;
      if ((draw >> shift & 0xffff) == next_16) tied |= lowest;
    }
  }
  for (u32 bit = 0; bit < 32 && (undecided | tied) >> bit != 0; ++bit) {
    if (((undecided | tied) >> bit & 1) == 0) continue;
    if (site_is_open(chance, (tied >> bit & 1) != 0 ? 22 : 6, seed, word, line, row, plane, bit))
      ones |= 1U << bit;
  }
  return ones;
}

FUNCTION struct Quad stream_at(struct ChanceDigits chance, u64 seed, u32 word, u32 line, i64 row, u32 plane,
                               int stream_rows) {
  const int into_stream = (int)(row % stream_rows);
  struct Quad state = philox(seed, word, line, row - into_stream, plane, 0);
  for (int skipped = into_stream * (chance.length > 6 ? 8 : chance.length); skipped > 0; --skipped)
    xoshiro(&state);
  return state;
}

KERNEL percolation_rows(GLOBAL char* workspace, struct PercolationParameters p) {
  SHARED u32 words[2][BLOCK_THREADS];
  const int thread = THREAD;
  const int lines_in_block = BLOCK_THREADS / p.span;
  const int in_span = thread % p.span;
  const i64 line = BLOCK / p.blocks_across * lines_in_block + thread / p.span;
  const i64 place = BLOCK % p.blocks_across * p.core + in_span;
  const bool whole_ring = p.whole_ring != 0;
  const bool present =
      thread / p.span < lines_in_block && line < p.lines && (whole_ring || place < p.source_words);
  const i64 at = line * p.width + (whole_ring ? place % p.ring_words : place);
  const u32 word = (u32)((p.first_word + place) % p.ring_words);
  const u32 key_line = p.first_line + (u32)line;
  // The last thread of a line reads the first thread's word, which closes a whole ring. If the block holds
  // only a part of the ring, that word is wrong; the error spreads by one site a step, and stays within the
  // margin.
  const int next = in_span + 1 < p.span && thread + 1 < BLOCK_THREADS ? thread + 1 : thread - in_span;
  const bool ends_ring = word == p.ring_words - 1;
  const u32 sites = ends_ring ? p.last_sites : ~0U;
  const int last_site = ends_ring ? p.sites_in_last_word - 1 : 31;

  u32 wet = present ? ((GLOBAL const u32*)(workspace + p.from))[at] : 0;
  struct Quad first_plane = {0, 0, 0, 0};
  struct Quad second_plane = first_plane;
  for (int step = 0; step < p.steps; ++step) {
    const i64 row = p.row + step;
    words[step & 1][thread] = wet;
    BARRIER();
    if (present) {
      if (step == 0 || row % PERCOLATION_STREAM_ROWS == 0) {
        first_plane = stream_at(p.chances[0], p.seed, word, key_line, row, 0, PERCOLATION_STREAM_ROWS);
        if (p.kind != 0)
          second_plane = stream_at(p.chances[1], p.seed, word, key_line, row, 1, PERCOLATION_STREAM_ROWS);
      }
      const u32 u = biased_bits(&first_plane, p.chances[0], p.seed, word, key_line, row, 0);
      const u32 v =
          p.kind != 0 ? biased_bits(&second_plane, p.chances[1], p.seed, word, key_line, row, 1) : u;
      const u32 other = wet >> 1 | (words[step & 1][next] & p.first_sites) << last_site;
      wet = sites & (p.kind == 2 ? ((wet ^ other) & u) | (wet & other & v) : (wet & u) | (other & v));
    }
  }

  if (present && in_span < p.core && place < p.target_words) {
    ((GLOBAL u32*)(workspace + p.to))[at] = wet;
    if (p.is_last != 0 && wet != 0) *(GLOBAL int*)(workspace + p.report) = 1;
  }
}
