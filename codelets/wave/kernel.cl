// Runs up to WAVE_MARGIN of point.hpp's steps of one stage in one pass down the tile, with a thread for each
// column. When a row is loaded, the row above it takes its first step, the one above that its second, and so
// on. For each step, a thread keeps two rows in registers, and shares the newer with its neighbours through
// shared memory.

#define WAVE_AHEAD 3  // how many rows are loaded ahead of their use

struct __attribute__((aligned(16))) WavePoint {
  double now, before;
};

// When row r has come in, `newer[t]` is row r - t after t steps, and `older[t]` the row above that.
struct Front {
  double newer[WAVE_MARGIN + 1], older[WAVE_MARGIN];
  double before;  // the previous height of row r
  u32 moving;     // bit t is set if row r - t is neither clamped nor an edge
};

// A thread's column: it reads rows up to `end_read`, and writes [top, end_written).
struct Strip {
  int x, top, end_read, end_written;
  int first, end;          // the rows that its block goes through
  int first_tap, end_tap;  // a range of taps that includes all those in this column
};

// Turns a subnormal into a zero of the same sign, since GPUs have no flush-to-zero mode for doubles.
// Multiplying is the cheapest way to keep the sign.
FUNCTION double flushed(double value) { return value * (fabs(value) < 0x1p-1022 ? 0.0 : 1.0); }
FUNCTION double flushed_if(bool faint, double value) { return faint ? flushed(value) : value; }

FUNCTION bool is_faint(double height, double bound) { return height != 0 && fabs(height) < bound; }

FUNCTION bool within(int value, int first, int end) { return value >= first && value < end; }

FUNCTION bool writes(struct Strip strip, int row, int column) {
  return column == strip.x && within(row, strip.top, strip.end_written);
}

FUNCTION struct WavePoint point_at(GLOBAL const struct WavePoint* points, int width, struct Strip strip,
                                   int row) {
  struct WavePoint point = {0, 0};
  if (row < strip.end_read) point = points[(i64)row * width + strip.x];
  return point;
}

FUNCTION void take_in(struct Front* front, struct WavePoint point, IN_SHARED double (*beside)[BLOCK_THREADS],
                      struct WaveParameters p, bool faint) {
  // The first and last threads use themselves as the missing neighbour. The error stays within the margin.
  const int west = THREAD > 0 ? THREAD - 1 : THREAD;
  const int east = THREAD + 1 < BLOCK_THREADS ? THREAD + 1 : THREAD;
  double south = point.now;
  double before = front->before;
  UNROLL for (int time = 0; time < WAVE_MARGIN; ++time) {
    const double north = front->older[time];
    const double now = front->newer[time];
    const double sum = flushed_if(
        faint, flushed_if(faint, north + beside[time][west]) + flushed_if(faint, beside[time][east] + south));
    const double rest = flushed_if(faint, fma(p.own, now, -flushed_if(faint, p.memory * before)));
    const double next = flushed_if(faint, fma(p.coupling, sum, rest));
    front->older[time] = now;
    front->newer[time] = south;
    south = (front->moving & 2U << time) != 0 ? next : now;
    before = north;
  }
  front->newer[WAVE_MARGIN] = south;
  front->before = point.before;
}

// The point that has taken `steps` steps. It is selected in a loop, because indexing by a variable would move
// the arrays out of registers.
FUNCTION struct WavePoint point_after(const struct Front* front, int steps) {
  struct WavePoint point = {front->newer[WAVE_MARGIN], front->older[WAVE_MARGIN - 1]};
  if (steps == WAVE_MARGIN) return point;
  UNROLL for (int time = 1; time < WAVE_MARGIN; ++time) {
    point.now = time == steps ? front->newer[time] : point.now;
    point.before = time == steps ? front->older[time - 1] : point.before;
  }
  return point;
}

FUNCTION void find_taps(struct Strip* strip, GLOBAL const char* workspace, struct WaveParameters p) {
  GLOBAL const struct WaveTap* taps = (GLOBAL const struct WaveTap*)(workspace + p.taps);
  for (int tap = 0; tap < p.tap_count; ++tap) {
    if (!writes(*strip, taps[tap].row, taps[tap].column)) continue;
    if (strip->end_tap == 0) strip->first_tap = tap;
    strip->end_tap = tap + 1;
  }
}

// For steps that reach this many points.
FUNCTION struct Strip strip_of(GLOBAL const char* workspace, struct WaveParameters p, int reach) {
  const int thread = THREAD;
  const int x = p.target.left + (int)BLOCK % p.blocks_across * WAVE_CORE - WAVE_MARGIN + thread;
  const int top = p.target.top + (int)BLOCK / p.blocks_across * p.block_rows;
  const int bottom = top + p.block_rows < p.target.bottom ? top + p.block_rows : p.target.bottom;
  const int first = top - reach > p.source.top ? top - reach : p.source.top;
  struct Strip strip = {x, top, 0, 0, first, bottom + reach, 0, 0};
  if (within(x, p.source.left, p.source.right))
    strip.end_read = strip.end < p.source.bottom ? strip.end : p.source.bottom;
  if (within(thread, WAVE_MARGIN, WAVE_MARGIN + WAVE_CORE) && x < p.target.right) strip.end_written = bottom;
  find_taps(&strip, workspace, p);
  return strip;
}

FUNCTION void sample_taps(const struct Front* front, struct Strip strip, int row, GLOBAL char* workspace,
                          struct WaveParameters p) {
  GLOBAL const struct WaveTap* taps = (GLOBAL const struct WaveTap*)(workspace + p.taps);
  GLOBAL double* samples = (GLOBAL double*)(workspace + p.samples);
  UNROLL_BY(1) for (int tap = strip.first_tap; tap < strip.end_tap; ++tap) {
    const int steps = row - taps[tap].row;
    if (writes(strip, taps[tap].row, taps[tap].column) && within(steps, 1, p.steps + 1))
      samples[(i64)(steps - 1) * p.tap_count + tap] = point_after(front, steps).now;
  }
}

KERNEL wave_steps(GLOBAL char* workspace, struct WaveParameters p) {
  SHARED double beside[WAVE_MARGIN][BLOCK_THREADS];
  SHARED int faint_until;  // before this row, a result may be subnormal
  const int thread = THREAD;
  const struct Strip strip = strip_of(workspace, p, p.steps);
  const int x = strip.x;
  const int end_moving = within(x, 1, p.width - 1) ? p.height - 1 : 0;
  GLOBAL const struct WavePoint* from = (GLOBAL const struct WavePoint*)(workspace + p.from);
  GLOBAL struct WavePoint* to = (GLOBAL struct WavePoint*)(workspace + p.to);

  struct Front front = {{0}, {0}, 0, 0};
  struct WavePoint coming[WAVE_AHEAD];
  UNROLL for (int i = 0; i < WAVE_AHEAD; ++i) coming[i] = point_at(from, p.width, strip, strip.first + i);
  if (thread == 0) faint_until = 0;
  BARRIER();

  UNROLL_BY(1) for (int batch = strip.first; batch < strip.end; batch += WAVE_AHEAD) {
    UNROLL for (int i = 0; i < WAVE_AHEAD; ++i) {
      const int row = batch + i;
      // A clamped point has a NaN in `before`, which is not equal to itself. Points that don't move are
      // copied to the output at once.
      const bool moves = coming[i].before == coming[i].before && within(row, 1, end_moving);
      front.moving = front.moving << 1 | (moves ? 1 : 0);
      if (!moves && writes(strip, row, x)) to[(i64)row * p.width + x] = coming[i];
      const struct WavePoint point = {flushed(coming[i].now), flushed(coming[i].before)};
      coming[i] = point_at(from, p.width, strip, row + WAVE_AHEAD);

      // A tiny height can cause subnormals for the next 2 * WAVE_MARGIN rows: its effect spreads by one row a
      // step, and each step is computed one row later than the last.
      if (is_faint(point.now, p.faint) || is_faint(point.before, p.faint))
        faint_until = row + 2 * WAVE_MARGIN + 1;
      UNROLL for (int time = 0; time < WAVE_MARGIN; ++time) beside[time][thread] = front.newer[time];
      BARRIER();
      if (row < faint_until) {
        take_in(&front, point, beside, p, true);
      } else {
        take_in(&front, point, beside, p, false);
      }
      BARRIER();

      if ((front.moving >> p.steps & 1) != 0 && writes(strip, row - p.steps, x))
        to[(i64)(row - p.steps) * p.width + x] = point_after(&front, p.steps);
      sample_taps(&front, strip, row, workspace, p);
    }
  }
}
