// Up to SAND_MARGIN steps of a square of cells, a column to a thread, so that loads and stores coalesce.
//
// While no cell is above 7, a thread holds its column in registers, three bits a cell: bit b of word w is row
// 8 b + w, so north and south are whole words. Only the falling grains pass through shared memory. If one
// colour of the chessboard is stable, it stays so by turns, and its sweep is just two synchronous steps.
// A block with a taller cell works on whole numbers instead, in the workspace.

#define SAND_WORDS (SAND_SIDE / 32)

FUNCTION int clamped(int value, int least, int most) {
  return value < least ? least : value > most ? most : value;
}

FUNCTION u64 load_cell(GLOBAL const char* cells, i64 at, int bytes) {
  if (bytes == 1) return ((GLOBAL const u8*)cells)[at];
  if (bytes == 2) return ((GLOBAL const u16*)cells)[at];
  return bytes == 4 ? ((GLOBAL const u32*)cells)[at] : ((GLOBAL const u64*)cells)[at];
}

FUNCTION void store_cell(GLOBAL char* cells, i64 at, int bytes, u64 height) {
  if (bytes == 1) ((GLOBAL u8*)cells)[at] = (u8)height;
  if (bytes == 2) ((GLOBAL u16*)cells)[at] = (u16)height;
  if (bytes == 4) ((GLOBAL u32*)cells)[at] = (u32)height;
  if (bytes == 8) ((GLOBAL u64*)cells)[at] = height;
}

// The bits of a word whose rows are in [first, end).
FUNCTION u32 rows_in_word(int word, int first, int end) {
  const int low = (first - word + SAND_WORDS - 1) / SAND_WORDS;
  const int high = (end - word + SAND_WORDS - 1) / SAND_WORDS;
  return (u32)(((u64)1 << high) - 1) & ~(u32)(((u64)1 << low) - 1);
}

FUNCTION u32 majority(u32 a, u32 b, u32 c) { return (a & b) | (c & (a | b)); }

FUNCTION bool topples_at(int step, int first_colour, int row, int column) {
  return first_colour < 0 || ((row + column + step + 1) & 1) == first_colour;
}

KERNEL sandpile_sweeps(GLOBAL char* workspace, struct SandpileParameters p) {
  SHARED u32 falling[2][SAND_WORDS][SAND_SIDE];
  SHARED int report[SAND_REPORT_INTS];
  SHARED int is_tall;
  SHARED int is_unstable;
  const int thread = THREAD;
  if (thread < SAND_REPORT_INTS) report[thread] = 0;
  if (thread == 0) is_tall = is_unstable = 0;
  BARRIER();

  const int x = p.target.left + (int)(BLOCK % p.blocks_across) * SAND_CORE - SAND_MARGIN + thread;
  const int top = p.target.top + (int)(BLOCK / p.blocks_across) * SAND_CORE - SAND_MARGIN;
  const bool in_core = thread >= SAND_MARGIN && thread < SAND_MARGIN + SAND_CORE;
  // Rows count from `top`. A column outside a box has none in it.
  const int first = clamped(p.source.top - top, 0, SAND_SIDE);
  const int last = clamped(p.source.bottom - top, 0, SAND_SIDE);
  const int end = x >= p.source.left && x < p.source.right ? last : first;
  const int first_owned = clamped(p.owned.top - top, SAND_MARGIN, SAND_MARGIN + SAND_CORE);
  const int end_owned = in_core && x >= p.owned.left && x < p.owned.right
                            ? clamped(p.owned.bottom - top, SAND_MARGIN, SAND_MARGIN + SAND_CORE)
                            : 0;
  const int end_written =
      in_core && x < p.target.right ? clamped(p.target.bottom - top, 0, SAND_MARGIN + SAND_CORE) : 0;
  const bool counts_top_row =
      p.top_row >= 0 && top == -SAND_MARGIN && first_owned == SAND_MARGIN && end_owned > SAND_MARGIN;
  const i64 origin = (i64)top * p.width + x;
  const int west = thread > 0 ? thread - 1 : thread;  // the margin's outer columns may be wrong
  const int east = thread + 1 < SAND_SIDE ? thread + 1 : thread;

  u32 ones[SAND_WORDS], twos[SAND_WORDS], fours[SAND_WORDS];
  bool tall = false;
  u32 unstable = 0;
  UNROLL for (int word = 0; word < SAND_WORDS; ++word) {
    u64 all = 0;
    ones[word] = twos[word] = fours[word] = 0;
    for (int bit = (first - word + SAND_WORDS - 1) / SAND_WORDS; bit * SAND_WORDS + word < end; ++bit) {
      const u64 height =
          load_cell(workspace + p.from, origin + (i64)(bit * SAND_WORDS + word) * p.width, p.cell_bytes);
      all |= height;
      ones[word] |= ((u32)height & 1) << bit;
      twos[word] |= ((u32)height >> 1 & 1) << bit;
      fours[word] |= ((u32)height >> 2 & 1) << bit;
    }
    tall |= all > (topples_at(1, p.first_colour, top + word, x) ? 7 : 3);
    unstable |= fours[word];
  }
  if (tall) is_tall = 1;
  if (unstable != 0) is_unstable = 1;
  BARRIER();
  const int tall_steps = is_tall != 0 ? p.steps : 0;
  const int bit_steps = is_tall == 0 && is_unstable != 0 ? p.steps : 0;
  int last_toppling = 0;
  u64 top_row_topplings = 0;

  u32 live[SAND_WORDS], watched[SAND_WORDS];
  UNROLL for (int word = 0; word < SAND_WORDS; ++word) {
    live[word] = rows_in_word(word, first, end);
    watched[word] = rows_in_word(word, first_owned, end_owned);
  }
  for (int step = 1; step <= bit_steps; ++step) {
    u32 fell[SAND_WORDS];
    u32 seen = 0;
    UNROLL for (int word = 0; word < SAND_WORDS; ++word) {
      falling[step & 1][word][thread] = fell[word] = fours[word] & live[word];
      seen |= fell[word] & watched[word];
    }
    if (seen != 0) last_toppling = step;
    top_row_topplings += fell[0] >> SAND_MARGIN / SAND_WORDS & 1;
    BARRIER();
    UNROLL for (int word = 0; word < SAND_WORDS; ++word) {
      const u32 north = word > 0 ? fell[(word + SAND_WORDS - 1) % SAND_WORDS] : fell[SAND_WORDS - 1] << 1;
      const u32 south = word + 1 < SAND_WORDS ? fell[(word + 1) % SAND_WORDS] : fell[0] >> 1;
      const u32 from_west = falling[step & 1][word][west];
      const u32 from_east = falling[step & 1][word][east];
      const u32 partial = north ^ south ^ from_west;
      const u32 carry = majority(north, south, from_west);
      const u32 other_carry = majority(partial, from_east, ones[word]);
      ones[word] ^= partial ^ from_east;
      fours[word] = majority(carry, other_carry, twos[word]);
      twos[word] ^= carry ^ other_carry;
    }
  }

  GLOBAL char* heights = workspace + p.spare + BLOCK * 2 * SAND_SIDE * SAND_SIDE * p.cell_bytes;
  GLOBAL char* quarters = heights + (i64)SAND_SIDE * SAND_SIDE * p.cell_bytes;
  for (int row = first; tall_steps > 0 && row < last; ++row) {
    store_cell(quarters, row * SAND_SIDE + thread, p.cell_bytes, 0);
    if (row < end)
      store_cell(heights, row * SAND_SIDE + thread, p.cell_bytes,
                 load_cell(workspace + p.from, origin + (i64)row * p.width, p.cell_bytes));
  }
  for (int step = 1; step <= tall_steps; ++step) {
    for (int row = first; row < end; ++row) {
      const int at = row * SAND_SIDE + thread;
      const u64 quarter =
          topples_at(step, p.first_colour, top + row, x) ? load_cell(heights, at, p.cell_bytes) / 4 : 0;
      store_cell(quarters, at, p.cell_bytes, quarter);
      if (quarter != 0 && row >= first_owned && row < end_owned) last_toppling = step;
      if (row == SAND_MARGIN) top_row_topplings += quarter;
    }
    BARRIER();
    for (int row = first; row < end; ++row) {
      const int at = row * SAND_SIDE + thread;
      u64 height = load_cell(heights, at, p.cell_bytes) - 4 * load_cell(quarters, at, p.cell_bytes);
      if (row > first) height += load_cell(quarters, at - SAND_SIDE, p.cell_bytes);
      if (row + 1 < end) height += load_cell(quarters, at + SAND_SIDE, p.cell_bytes);
      height += load_cell(quarters, row * SAND_SIDE + west, p.cell_bytes) +
                load_cell(quarters, row * SAND_SIDE + east, p.cell_bytes);
      store_cell(heights, at, p.cell_bytes, height);
    }
    BARRIER();
  }

  int first_unstable = SAND_SIDE;
  int end_unstable = 0;
  UNROLL for (int word = 0; word < SAND_WORDS; ++word) {
    for (int bit = SAND_MARGIN / SAND_WORDS; bit * SAND_WORDS + word < end_written; ++bit) {
      const int row = bit * SAND_WORDS + word;
      const u64 height = tall_steps > 0 ? load_cell(heights, row * SAND_SIDE + thread, p.cell_bytes)
                                        : (ones[word] >> bit & 1) | (twos[word] >> bit & 1) << 1 |
                                              (fours[word] >> bit & 1) << 2;
      store_cell(workspace + p.to, origin + (i64)row * p.width, p.cell_bytes, height);
      if (height > 3 && row < first_unstable) first_unstable = row;
      if (height > 3 && row >= end_unstable) end_unstable = row + 1;
    }
  }

  if (counts_top_row) ((GLOBAL u64*)(workspace + p.top_row))[x] += top_row_topplings;
  if (last_toppling > 0) ATOMIC_MAX(&report[SAND_LAST_TOPPLING], p.steps_before + last_toppling);
  // The last launch's target is the owned cells.
  if (p.is_last != 0 && end_unstable > 0) {
    ATOMIC_MAX(&report[SAND_FROM_RIGHT], p.owned.right - x);
    ATOMIC_MAX(&report[SAND_FROM_BOTTOM], p.owned.bottom - (top + first_unstable));
    ATOMIC_MAX(&report[SAND_RIGHT], x + 1);
    ATOMIC_MAX(&report[SAND_BOTTOM], top + end_unstable);
  }
  BARRIER();
  if (thread < SAND_REPORT_INTS && report[thread] > 0)
    ATOMIC_MAX((GLOBAL int*)(workspace + p.report) + thread, report[thread]);
}
