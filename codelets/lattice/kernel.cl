// Topples any lattice, one synchronous sweep a launch. A thread has one word of a row: bit b of word k is
// column k + b `words`. A neighbour is then a whole word, and adjacent threads read adjacent cells.
//
// The first launch cuts the cells into bit planes, and the last joins them again. If a cell is too tall for
// the planes, the sweeps in between work on the cells themselves.

// -1 beyond an open end.
FUNCTION int lattice_wrapped(int index, int length, int closes) {
  if (index >= 0 && index < length) return index;
  return closes == 0 ? -1 : index < 0 ? index + length : index - length;
}

FUNCTION int lattice_right(u32 offset) { return (int)(offset & 3) - 1; }

// The neighbour's row, or -1.
FUNCTION int lattice_row(struct LatticeParameters p, int row, u32 offset) {
  const int down = (int)(offset >> 2 & 3) - 1;
  if (p.layer_rows == 0) return lattice_wrapped(row + down, p.rows, p.closes_rows);
  const int in_layer = (p.first_in_layer + row) % p.layer_rows;
  const int moved = lattice_wrapped(in_layer + down, p.layer_rows, p.closes_layer);
  const int deeper = (int)(offset >> 4 & 3) - 1;
  return moved < 0 ? -1
                   : lattice_wrapped(row + moved - in_layer + deeper * p.layer_rows, p.rows, p.closes_rows);
}

// The bits of the cells `right` columns on from those of word `word` in that row.
FUNCTION u32 lattice_beside(struct LatticeParameters p, GLOBAL const u32* row, int word, int right) {
  const int next = word + right;
  u32 bits = next < 0 ? row[p.words - 1] << 1 : next == p.words ? row[0] >> 1 : row[next];
  if (p.closes_columns == 0) return bits;
  const int last_word = (p.width - 1) % p.words;
  const int last_bit = (p.width - 1) / p.words;
  if (next < 0) bits |= row[last_word] >> last_bit & 1;
  if (right > 0 && word == last_word) bits |= (row[0] & 1) << last_bit;
  return bits;
}

// `own` is the thread's word in the first plane. Returns whether a cell is too tall.
FUNCTION bool lattice_slice(GLOBAL char* workspace, struct LatticeParameters p, GLOBAL u32* own, int row,
                            int word) {
  const i64 plane = (i64)p.rows * p.words;
  const bool in_owned_row = row >= p.owned.top && row < p.owned.bottom;
  u32 ones = 0, twos = 0, fours = 0, live = 0, owned = 0, falling = 0;
  bool is_tall = false;
  for (int column = word, bit = 0; column < p.width; column += p.words, ++bit) {
    if (p.sinks >= 0 &&
        (((GLOBAL const u32*)(workspace + p.sinks))[(i64)row * p.words + column / 32] >> column % 32 & 1) !=
            0)
      continue;
    const u64 height = load_cell(workspace + p.from, (i64)row * p.width + column, p.cell_bytes);
    const u32 topples = height >= (u64)p.degree ? 1 : 0;
    const u32 rest = (u32)height - topples * p.degree;
    is_tall = is_tall || height >= 2 * (u64)p.degree;
    ones |= (rest & 1) << bit;
    twos |= (rest >> 1 & 1) << bit;
    fours |= (rest >> 2 & 1) << bit;
    falling |= topples << bit;
    live |= 1U << bit;
    owned |= (in_owned_row && column >= p.owned.left && column < p.owned.right ? 1U : 0U) << bit;
  }
  own[LATTICE_REST * plane] = ones;
  own[(LATTICE_REST + 1) * plane] = twos;
  own[(LATTICE_REST + 2) * plane] = fours;
  own[LATTICE_LIVE * plane] = live;
  own[LATTICE_OWNED * plane] = owned;
  own[LATTICE_FALLING * plane] = falling;
  return is_tall;
}

// This and the next return whether an owned cell toppled.
FUNCTION bool lattice_sweep_bits(struct LatticeParameters p, GLOBAL u32* own, u64 offsets, int row,
                                 int word) {
  const i64 plane = (i64)p.rows * p.words;
  GLOBAL const u32* falling = own + (LATTICE_FALLING + (p.sweep + 1) % 2) * plane;
  u32 sum[4] = {own[LATTICE_REST * plane], own[(LATTICE_REST + 1) * plane], own[(LATTICE_REST + 2) * plane],
                0};
  UNROLL for (int side = 0; side < 8; ++side) {
    const u32 offset = (u32)(offsets >> 8 * side);
    const int other = side < p.degree ? lattice_row(p, row, offset) : -1;
    u32 carry = other < 0 ? 0
                          : lattice_beside(p, falling + (i64)(other - row) * p.words - word, word,
                                           lattice_right(offset));
    UNROLL for (int bit = 0; bit < 4; ++bit) {
      sum[bit] ^= carry;
      carry &= ~sum[bit];
    }
  }
  // A cell topples if the degree can be taken from its sum.
  u32 less[4];
  u32 borrow = 0;
  UNROLL for (int bit = 0; bit < 4; ++bit) {
    const u32 taken = (p.degree >> bit & 1) != 0 ? ~0U : 0;
    less[bit] = sum[bit] ^ taken ^ borrow;
    borrow = (~sum[bit] & (taken | borrow)) | (taken & borrow);
  }
  UNROLL for (int bit = 0; bit < 3; ++bit) {
    own[(LATTICE_REST + bit) * plane] = (sum[bit] & borrow) | (less[bit] & ~borrow);
  }
  own[(LATTICE_FALLING + p.sweep % 2) * plane] = ~borrow & own[LATTICE_LIVE * plane];
  return (*falling & own[LATTICE_OWNED * plane]) != 0;
}

FUNCTION bool lattice_sweep_cells(GLOBAL char* workspace, struct LatticeParameters p, GLOBAL const u32* own,
                                  u64 offsets, int row, int word) {
  const i64 plane = (i64)p.rows * p.words;
  const u32 live = own[LATTICE_LIVE * plane];
  u32 toppled = 0;
  for (int column = word, bit = 0; column < p.width; column += p.words, ++bit) {
    const i64 at = (i64)row * p.width + column;
    u64 height = load_cell(workspace + p.from, at, p.cell_bytes);
    toppled |= (height >= (u64)p.degree ? 1U : 0U) << bit;
    height %= p.degree;
    // The bound differs between threads on purpose: PoCL adds barriers to a loop that all run equally often.
    for (int side = 0; side < ((live >> bit & 1) != 0 ? p.degree : 0); ++side) {
      const u32 offset = (u32)(offsets >> 8 * side);
      const int other_row = lattice_row(p, row, offset);
      const int other_column = lattice_wrapped(column + lattice_right(offset), p.width, p.closes_columns);
      if (other_row < 0 || other_column < 0) continue;
      height +=
          load_cell(workspace + p.from, (i64)other_row * p.width + other_column, p.cell_bytes) / p.degree;
    }
    store_cell(workspace + p.to, at, p.cell_bytes, height);
  }
  return (toppled & own[LATTICE_OWNED * plane]) != 0;
}

// Writes the owned cells unless they are there already, and reports those that are unstable.
FUNCTION void lattice_unslice(GLOBAL char* workspace, struct LatticeParameters p, GLOBAL const u32* own,
                              bool is_tall, int row, int word, IN_SHARED int* report) {
  if (row < p.owned.top || row >= p.owned.bottom) return;
  const i64 plane = (i64)p.rows * p.words;
  const u32 live = own[LATTICE_LIVE * plane];
  const u32 owned = own[LATTICE_OWNED * plane];
  const u32 ones = own[LATTICE_REST * plane] & live;
  const u32 twos = own[(LATTICE_REST + 1) * plane] & live;
  const u32 fours = own[(LATTICE_REST + 2) * plane] & live;
  const u32 falling = own[(LATTICE_FALLING + p.sweep % 2) * plane];
  int left = p.width;
  int right = 0;
  for (int column = word, bit = 0; column < p.width; column += p.words, ++bit) {
    const i64 at = (i64)row * p.width + column;
    const u64 height = is_tall ? load_cell(workspace + p.from, at, p.cell_bytes)
                               : (ones >> bit & 1) + 2 * (twos >> bit & 1) + 4 * (fours >> bit & 1) +
                                     p.degree * (falling >> bit & 1);
    if (!is_tall) store_cell(workspace + p.from, at, p.cell_bytes, height);
    if (height < (u64)p.degree || (owned >> bit & 1) == 0) continue;
    left = column < left ? column : left;
    right = column + 1;
  }
  if (right == 0) return;
  ATOMIC_MAX(&report[LATTICE_FROM_RIGHT], p.owned.right - left);
  ATOMIC_MAX(&report[LATTICE_FROM_BOTTOM], p.owned.bottom - row);
  ATOMIC_MAX(&report[LATTICE_RIGHT], right);
  ATOMIC_MAX(&report[LATTICE_BOTTOM], row + 1);
}

KERNEL lattice_sweeps(GLOBAL char* workspace, struct LatticeParameters p) {
  SHARED int report[LATTICE_REPORT_INTS];
  const int thread = THREAD;
  if (thread < LATTICE_REPORT_INTS) report[thread] = 0;
  BARRIER();

  GLOBAL int* reported = (GLOBAL int*)(workspace + p.report);
  const i64 place = BLOCK * BLOCK_THREADS + thread;
  if (place < (i64)p.rows * p.words) {
    const int row = (int)(place / p.words);
    const int word = (int)(place - (i64)row * p.words);
    GLOBAL u32* own = (GLOBAL u32*)(workspace + p.planes) + place;
    const u64 offsets = ((p.first_parity + row + word) & 1) != 0 ? p.odd_offsets : p.even_offsets;
    if (p.phase == LATTICE_SLICE) {
      if (lattice_slice(workspace, p, own, row, word)) report[LATTICE_IS_TALL] = 1;
    } else if (p.phase == LATTICE_UNSLICE) {
      lattice_unslice(workspace, p, own, reported[LATTICE_IS_TALL] != 0, row, word, report);
    } else if (reported[LATTICE_IS_TALL] != 0 ? lattice_sweep_cells(workspace, p, own, offsets, row, word)
                                              : lattice_sweep_bits(p, own, offsets, row, word)) {
      report[LATTICE_LAST_TOPPLING] = p.sweep;
    }
  }
  BARRIER();
  if (thread < LATTICE_REPORT_INTS && report[thread] > 0) ATOMIC_MAX(reported + thread, report[thread]);
}
