// Runs up to SAND_MARGIN steps on a rectangle of cells. Each thread has one column, so that loads and stores
// coalesce.
//
// While no cell is above 7, a thread holds its column in registers, three bits a cell, and only the falling
// grains pass through shared memory. If one colour of the chessboard is stable, the colours take turns to
// topple, so an asynchronous sweep is the same as two synchronous steps. A block with a tall cell, one that
// doesn't fit in those bits, works on ordinary integers in the workspace instead.
//
// If a launch meets no tall cell, no later launch can. From then on, launches pass their bit planes to each
// other without converting them back to cells.

// Bit b of word w is row SAND_WORDS b + w, so north and south are whole words.
struct Column {
  u32 ones[SAND_WORDS], twos[SAND_WORDS], fours[SAND_WORDS];
};

#define SAND_MARGIN_BITS (SAND_MARGIN / SAND_WORDS)
#define SAND_CORE_BITS (32 - 2 * SAND_MARGIN_BITS)
#define SAND_CORE_MASK (((1U << SAND_CORE_BITS) - 1) << SAND_MARGIN_BITS)

// Rows [first, end) of a thread's column, counted from the block's top.
struct Rows {
  int first, end;
};

// Where a thread's column lies.
struct Place {
  int x, top;
  i64 origin;  // the index of its top cell in the tile
  struct Rows live, owned, written;
  int relay_row;  // counted from the block's top
  bool is_relay;  // the whole column
};

struct Findings {
  int last_toppling;
  u64 top_row_topplings;
  struct Rows unstable;
};

FUNCTION int clamped(int value, int least, int most) {
  return value < least ? least : value > most ? most : value;
}

FUNCTION bool rows_hold(struct Rows rows, int row) {
  return (u32)(row - rows.first) < (u32)(rows.end - rows.first);
}

FUNCTION struct Rows rows_joined(struct Rows rows, int first, int end) {
  const struct Rows joined = {first < rows.first ? first : rows.first, end > rows.end ? end : rows.end};
  return joined;
}

// The rows of column `x` that are in `box` and at least `margin` cells from the block's edges.
FUNCTION struct Rows rows_within(struct Box box, int x, int top, int margin) {
  const bool inside = x >= box.left && x < box.right && THREAD >= margin && THREAD < SAND_COLUMNS - margin;
  const int first = clamped(box.top - top, margin, SAND_ROWS - margin);
  const struct Rows rows = {first, inside ? clamped(box.bottom - top, margin, SAND_ROWS - margin) : first};
  return rows;
}

FUNCTION u32 rows_in_word(struct Rows rows, int word) {
  const int low = (rows.first - word + SAND_WORDS - 1) / SAND_WORDS;
  const int high = (rows.end - word + SAND_WORDS - 1) / SAND_WORDS;
  return (u32)(((u64)1 << high) - ((u64)1 << low));
}

// The first and last threads use themselves as the missing neighbour. The error stays within the margin.
FUNCTION int west_of(int thread) { return thread > 0 ? thread - 1 : thread; }
FUNCTION int east_of(int thread) { return thread + 1 < SAND_COLUMNS ? thread + 1 : thread; }

FUNCTION bool topples_at(int step, int first_colour, int row, int column) {
  return first_colour < 0 || ((row + column + step + 1) & 1) == first_colour;
}

// Multiplying a height by SAND_SPREAD and masking with SAND_FEET moves its bit i to the lowest bit of byte i.
#define SAND_SPREAD 0x4081U
#define SAND_FEET 0x10101U

// Loads a thread's column into bits, and returns whether a cell is too tall for them. The loop's bound
// differs between threads on purpose: PoCL adds barriers to a loop that all threads run the same number of
// times.
FUNCTION bool slice_cells(struct Column* column, GLOBAL const char* cells, int bytes, int width,
                          int first_colour, struct Place place) {
  u64 all[2] = {0, 0};
  i64 at = place.origin;
  UNROLL_BY(1) for (int shift = 0; shift * SAND_WORDS < place.live.end; shift += 8) {
    u32 planes[SAND_WORDS] = {0};
    UNROLL_BY(2) for (int bit = 0; bit < 8; ++bit) {
      UNROLL for (int word = 0; word < SAND_WORDS; ++word, at += width) {
        const u64 height =
            rows_hold(place.live, (shift + bit) * SAND_WORDS + word) ? load_cell(cells, at, bytes) : 0;
        all[word % 2] |= height;
        planes[word] |= ((u32)height * SAND_SPREAD & SAND_FEET) << bit;
      }
    }
    UNROLL for (int word = 0; word < SAND_WORDS; ++word) {
      column->ones[word] |= (planes[word] & 0xff) << shift;
      column->twos[word] |= (planes[word] >> 8 & 0xff) << shift;
      column->fours[word] |= planes[word] >> 16 << shift;
    }
  }
  return all[0] > (topples_at(1, first_colour, place.top, place.x) ? 7 : 3) ||
         all[1] > (topples_at(1, first_colour, place.top + 1, place.x) ? 7 : 3);
}

FUNCTION void unslice_cells(const struct Column* column, GLOBAL char* cells, int bytes, int width,
                            struct Place place) {
  if (place.written.first == place.written.end) return;
  i64 at = place.origin + (i64)SAND_MARGIN * width;
  UNROLL_BY(1) for (int bit = SAND_MARGIN_BITS; bit * SAND_WORDS < place.written.end; ++bit) {
    UNROLL for (int word = 0; word < SAND_WORDS; ++word, at += width) {
      const u32 height = (column->ones[word] >> bit & 1) | (column->twos[word] >> (bit - 1) & 2) |
                         (column->fours[word] >> (bit - 2) & 4);
      if (rows_hold(place.written, bit * SAND_WORDS + word)) store_cell(cells, at, bytes, height);
    }
  }
}

// Builds one word of a column from the cores of three blocks: this block's core in the middle bits, and its
// margins from the last rows of the core above and the first rows of the core below.
FUNCTION u32 spliced(GLOBAL const u32* above, GLOBAL const u32* level, GLOBAL const u32* below, int word) {
  const int at = word * SAND_CORE_COLUMNS;
  return (above[at] & SAND_CORE_MASK) >> SAND_CORE_BITS | (level[at] & SAND_CORE_MASK) |
         (below[at] & SAND_CORE_MASK) << SAND_CORE_BITS;
}

// Loads a thread's column from the bit planes that the previous launch stored. Cells beyond the outermost
// cores are sinks whose bits are ignored, so addresses there are simply clamped.
FUNCTION void load_bits(struct Column* column, GLOBAL const u32* cores, int across, int down,
                        int blocks_across, int blocks_down) {
  const int x =
      clamped(across * SAND_CORE_COLUMNS - SAND_MARGIN + THREAD, 0, blocks_across * SAND_CORE_COLUMNS - 1);
  const i64 pitch = (i64)blocks_across * SAND_CORE_WORDS;
  GLOBAL const u32* level =
      cores + down * pitch + (i64)(x / SAND_CORE_COLUMNS) * SAND_CORE_WORDS + x % SAND_CORE_COLUMNS;
  GLOBAL const u32* above = down > 0 ? level - pitch : level;
  GLOBAL const u32* below = down + 1 < blocks_down ? level + pitch : level;
  UNROLL for (int word = 0; word < SAND_WORDS; ++word) {
    column->ones[word] = spliced(above, level, below, 3 * word);
    column->twos[word] = spliced(above, level, below, 3 * word + 1);
    column->fours[word] = spliced(above, level, below, 3 * word + 2);
  }
}

FUNCTION void store_bits(const struct Column* column, GLOBAL u32* cores) {
  if (THREAD < SAND_MARGIN || THREAD >= SAND_MARGIN + SAND_CORE_COLUMNS) return;
  GLOBAL u32* core = cores + BLOCK * SAND_CORE_WORDS + THREAD - SAND_MARGIN;
  UNROLL for (int word = 0; word < SAND_WORDS; ++word) {
    const int at = 3 * word * SAND_CORE_COLUMNS;
    core[at] = column->ones[word];
    core[at + SAND_CORE_COLUMNS] = column->twos[word];
    core[at + 2 * SAND_CORE_COLUMNS] = column->fours[word];
  }
}

FUNCTION u32 majority(u32 a, u32 b, u32 c) { return (a & b) | (c & (a | b)); }

FUNCTION bool is_sink(GLOBAL const char* workspace, struct SandpileParameters p, struct Place place,
                      int row) {
  if (p.sink_rows < 0 || !rows_hold(place.live, row)) return false;
  GLOBAL const u64* words = (GLOBAL const u64*)(workspace + p.sink_rows);
  const int bit = p.sink_shift + place.x;
  return (words[(i64)(place.top + row) * p.sink_pitch + bit / 64] >> bit % 64 & 1) != 0;
}

// The first launch gathers a thread's sinks, and stores them for the later ones. Returns whether it has any.
FUNCTION bool load_sinks(u32* sinks, GLOBAL char* workspace, struct SandpileParameters p,
                         struct Place place) {
  GLOBAL u32* kept = (GLOBAL u32*)(workspace + p.sink_columns) + BLOCK * SAND_WORDS * SAND_COLUMNS + THREAD;
  u32 any = 0;
  UNROLL for (int word = 0; word < SAND_WORDS; ++word) {
    sinks[word] = 0;
    if (p.sink_rows < 0) continue;
    const int at = word * SAND_COLUMNS;
    if (p.launch > 1) sinks[word] = kept[at];
    UNROLL_BY(1) for (int row = word; p.launch == 1 && row < place.live.end; row += SAND_WORDS) {
      sinks[word] |= (u32)is_sink(workspace, p, place, row) << row / SAND_WORDS;
    }
    kept[at] = sinks[word];
    any |= sinks[word];
  }
  return any != 0;
}

// Runs `steps` steps on a column of bits. `inland` says that the block lies wholly within the owned cells and
// has no sink or relay, so its words need no masks. A relay topples as its neighbour just has.
FUNCTION void topple_bits(struct Column* column, IN_SHARED u32 (*falling)[SAND_WORDS][SAND_COLUMNS],
                          int steps, bool inland, const u32* sinks, struct Place place,
                          struct Findings* findings) {
  const int thread = THREAD;
  u32 top_row_topplings = 0;
  UNROLL_BY(2) for (int step = 1;; ++step) {
    u32 fell[SAND_WORDS];
    u32 seen = 0;
    UNROLL for (int word = 0; word < SAND_WORDS; ++word) {
      fell[word] = column->fours[word] & (inland ? ~0U : rows_in_word(place.live, word));
      falling[step & 1][word][thread] = fell[word];
      seen |= fell[word] & (inland ? ~0U : rows_in_word(place.owned, word));
    }
    BARRIER();
    if (step > steps) break;
    if ((seen & (inland ? rows_in_word(place.owned, 0) : ~0U)) != 0) findings->last_toppling = step;
    if (!inland) top_row_topplings += fell[0] >> SAND_MARGIN_BITS & 1;
    UNROLL for (int word = 0; word < SAND_WORDS; ++word) {
      const u32 north = word > 0 ? fell[(word + SAND_WORDS - 1) % SAND_WORDS] : fell[SAND_WORDS - 1] << 1;
      const u32 south = word + 1 < SAND_WORDS ? fell[(word + 1) % SAND_WORDS] : fell[0] >> 1;
      const u32 west = falling[step & 1][word][west_of(thread)];
      const u32 east = falling[step & 1][word][east_of(thread)];
      const u32 partial = north ^ south ^ west;
      const u32 carry = majority(north, south, west);
      const u32 other_carry = majority(partial, east, column->ones[word]);
      column->ones[word] ^= partial ^ east;
      column->fours[word] = majority(carry, other_carry, column->twos[word]);
      column->twos[word] ^= carry ^ other_carry;
      if (inland) continue;
      const u32 relay = (u32)place.relay_row < SAND_ROWS && place.relay_row % SAND_WORDS == word
                            ? 1U << place.relay_row / SAND_WORDS
                            : 0;
      const u32 fours = place.is_relay ? west : column->fours[word];
      column->fours[word] = (fours ^ ((fours ^ north) & relay)) & ~sinks[word];
    }
  }
  findings->top_row_topplings += top_row_topplings;
}

FUNCTION struct Rows unstable_bits(const struct Column* column, struct Rows among) {
  struct Rows rows = {SAND_ROWS, 0};
  UNROLL for (int word = 0; word < SAND_WORDS; ++word) {
    const u32 bits = column->fours[word] & rows_in_word(among, word);
    if (bits == 0) continue;
    rows = rows_joined(rows, (31 - LEADING_ZEROS(bits & (0 - bits))) * SAND_WORDS + word,
                       (31 - LEADING_ZEROS(bits)) * SAND_WORDS + word + 1);
  }
  return rows;
}

// Runs one step on ordinary integers. Sink cells must be zero in both `from` and `to`. Rows go in batches, so
// that their loads are in flight together.
#define SAND_BATCH 8
FUNCTION void topple_numbers(GLOBAL const char* from, GLOBAL char* to, int bytes, int step,
                             GLOBAL const char* workspace, struct SandpileParameters p, struct Place place,
                             struct Findings* findings) {
  const int thread = THREAD;
  const int first_colour = p.first_colour;
  u64 north = 0;
  UNROLL_BY(1) for (int first = place.live.first; first < place.live.end; first += SAND_BATCH) {
    u64 heights[SAND_BATCH + 1], sideways[SAND_BATCH];
    UNROLL for (int i = 0; i <= SAND_BATCH; ++i) {
      const int at = clamped(first + i, 0, place.live.end - 1) * SAND_COLUMNS;
      heights[i] = load_cell(from, at + thread, bytes);
      if (i < SAND_BATCH)
        sideways[i] = load_cell(from, at + west_of(thread), bytes) / 4 +
                      (place.is_relay ? 0 : load_cell(from, at + east_of(thread), bytes) / 4);
    }
    UNROLL for (int i = 0; i < SAND_BATCH; ++i) {
      const int row = first + i;
      if (row >= place.live.end) continue;
      const u64 south = row + 1 < place.live.end ? heights[i + 1] / 4 : 0;
      const u64 fallen = topples_at(step, first_colour, place.top + row, place.x) ? heights[i] / 4 : 0;
      const u64 received = row == place.relay_row ? 4 * north
                           : place.is_relay       ? 4 * sideways[i]
                                                  : north + south + sideways[i];
      const u64 gained = topples_at(step + 1, first_colour, place.top + row, place.x) ? received : 0;
      store_cell(to, row * SAND_COLUMNS + thread, bytes,
                 is_sink(workspace, p, place, row) ? 0 : heights[i] - 4 * fallen + gained);
      if (fallen != 0 && rows_hold(place.owned, row)) findings->last_toppling = step;
      if (row == SAND_MARGIN) findings->top_row_topplings += fallen;
      north = heights[i] / 4;
    }
  }
}

// Runs all the launch's steps for a block with a tall cell. Other blocks call this too, with `steps` 0.
FUNCTION void topple_tall(GLOBAL char* workspace, struct SandpileParameters p, int steps, struct Place place,
                          struct Findings* findings) {
  const i64 rectangle = (i64)SAND_ROWS * SAND_COLUMNS * p.cell_bytes;
  GLOBAL char* spare = workspace + p.spare + BLOCK * 2 * rectangle;
  const int end = steps > 0 ? clamped(p.source.bottom - place.top, 0, SAND_ROWS) : 0;
  for (int row = place.live.first; row < end; ++row) {
    const u64 height = row < place.live.end && !is_sink(workspace, p, place, row)
                           ? load_cell(workspace + p.from, place.origin + (i64)row * p.width, p.cell_bytes)
                           : 0;
    store_cell(spare, row * SAND_COLUMNS + THREAD, p.cell_bytes, height);
    store_cell(spare + rectangle, row * SAND_COLUMNS + THREAD, p.cell_bytes, 0);
  }
  for (int step = 1;; ++step) {
    BARRIER();
    if (step > steps) break;
    GLOBAL const char* from = spare + (1 - step % 2) * rectangle;
    GLOBAL char* to = spare + step % 2 * rectangle;
    if (p.cell_bytes == 1) topple_numbers(from, to, 1, step, workspace, p, place, findings);
    if (p.cell_bytes == 2) topple_numbers(from, to, 2, step, workspace, p, place, findings);
    if (p.cell_bytes == 4) topple_numbers(from, to, 4, step, workspace, p, place, findings);
    if (p.cell_bytes == 8) topple_numbers(from, to, 8, step, workspace, p, place, findings);
  }
  for (int row = place.written.first; steps > 0 && row < place.written.end; ++row) {
    const u64 height = load_cell(spare + steps % 2 * rectangle, row * SAND_COLUMNS + THREAD, p.cell_bytes);
    store_cell(workspace + p.to, place.origin + (i64)row * p.width, p.cell_bytes, height);
    if (height > 3) findings->unstable = rows_joined(findings->unstable, row, row + 1);
  }
}

// A thread a cell. This makes the images beyond a mirror or a diagonal.
KERNEL sandpile_image(GLOBAL char* workspace, struct ImageParameters p) {
  const i64 cell = BLOCK * BLOCK_THREADS + THREAD;
  const i64 row = cell / p.columns;
  const i64 column = cell % p.columns;
  if (row >= p.rows) return;
  store_cell(workspace + p.to, row * p.pitch + column, p.cell_bytes,
             load_cell(workspace + p.from, row * p.row_step + column * p.column_step, p.cell_bytes));
}

KERNEL sandpile_sweeps(GLOBAL char* workspace, struct SandpileParameters p) {
  SHARED u32 falling[2][SAND_WORDS][SAND_COLUMNS];
  SHARED int report[SAND_REPORT_INTS];
  SHARED int is_tall;
  SHARED int is_unstable;
  SHARED int has_ends;
  const int thread = THREAD;
  if (thread < SAND_REPORT_INTS) report[thread] = 0;
  if (thread == 0) is_tall = is_unstable = has_ends = 0;
  BARRIER();

  const int across = (int)BLOCK % p.blocks_across;
  const int down = (int)BLOCK / p.blocks_across;
  const int left = p.source.left + across * SAND_CORE_COLUMNS - SAND_MARGIN;
  const int top = p.source.top + down * SAND_CORE_ROWS - SAND_MARGIN;
  const int x = left + thread;
  const struct Rows owned = rows_within(p.owned, x, top, SAND_MARGIN);
  const struct Place place = {x,
                              top,
                              (i64)top * p.width + x,
                              rows_within(p.source, x, top, 0),
                              owned,
                              p.is_last != 0 ? owned : rows_within(p.source, x, top, SAND_MARGIN),
                              p.relay_row - top,
                              x == p.relay_column};
  GLOBAL int* reported = (GLOBAL int*)(workspace + p.report);
  const bool from_cells = reported[SAND_LAST_TALL + (p.launch - 1) % 2] == p.launch - 1;

  struct Column column = {{0}, {0}, {0}};
  if (!from_cells) {
    load_bits(&column, (GLOBAL const u32*)(workspace + p.planes_from), across, down, p.blocks_across,
              p.blocks_down);
  } else if (p.cell_bytes == 1
                 ? slice_cells(&column, workspace + p.from, 1, p.width, p.first_colour, place)
                 : slice_cells(&column, workspace + p.from, p.cell_bytes, p.width, p.first_colour, place)) {
    is_tall = 1;
  }
  u32 sinks[SAND_WORDS];
  if (load_sinks(sinks, workspace, p, place) || place.is_relay || rows_hold(place.live, place.relay_row))
    has_ends = 1;
  u32 unstable = 0;
  UNROLL for (int word = 0; word < SAND_WORDS; ++word) {
    column.fours[word] &= ~sinks[word];
    unstable |= column.fours[word] & rows_in_word(place.live, word);
  }
  if (unstable != 0) is_unstable = 1;
  BARRIER();

  // Every block calls all three toppling functions, and passes 0 steps to the two that don't apply. Branching
  // round them would compile slowly: PoCL duplicates all the code after a barrier for each path that skips
  // it.
  const bool tall = is_tall != 0;
  const int bit_steps = !tall && is_unstable != 0 ? p.steps : 0;
  const bool inland = has_ends == 0 && left >= p.owned.left && left + SAND_COLUMNS <= p.owned.right &&
                      top >= p.owned.top && top + SAND_ROWS <= p.owned.bottom;
  struct Findings findings = {0, 0, {SAND_ROWS, 0}};
  topple_bits(&column, falling, inland ? bit_steps : 0, true, sinks, place, &findings);
  topple_bits(&column, falling, inland ? 0 : bit_steps, false, sinks, place, &findings);
  if (!tall && p.is_last == 0) store_bits(&column, (GLOBAL u32*)(workspace + p.planes_to));
  if (!tall && p.is_last != 0) findings.unstable = unstable_bits(&column, owned);
  if (!tall && (from_cells || p.is_last != 0)) {
    if (p.cell_bytes == 1) unslice_cells(&column, workspace + p.to, 1, p.width, place);
    if (p.cell_bytes != 1) unslice_cells(&column, workspace + p.to, p.cell_bytes, p.width, place);
  }
  topple_tall(workspace, p, tall ? p.steps : 0, place, &findings);

  if (p.top_row >= 0 && top == -SAND_MARGIN && rows_hold(owned, SAND_MARGIN))
    ((GLOBAL u64*)(workspace + p.top_row))[x] += findings.top_row_topplings;
  if (findings.last_toppling > 0)
    ATOMIC_MAX(&report[SAND_LAST_TOPPLING], (p.launch - 1) * SAND_MARGIN + findings.last_toppling);
  if (p.is_last != 0 && findings.unstable.end > 0) {
    ATOMIC_MAX(&report[SAND_FROM_RIGHT], p.owned.right - x);
    ATOMIC_MAX(&report[SAND_FROM_BOTTOM], p.owned.bottom - (top + findings.unstable.first));
    ATOMIC_MAX(&report[SAND_RIGHT], x + 1);
    ATOMIC_MAX(&report[SAND_BOTTOM], top + findings.unstable.end);
  }
  if (tall && thread == 0) report[SAND_LAST_TALL + p.launch % 2] = p.launch;
  BARRIER();
  if (thread < SAND_REPORT_INTS && report[thread] > 0) ATOMIC_MAX(reported + thread, report[thread]);
}
