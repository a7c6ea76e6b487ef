// Up to WAVE_MARGIN steps of point.hpp's update on a square of points. A thread keeps a strip of a column,
// both times, in registers; the present passes to its neighbours through shared memory.

#define WAVE_STRIP (WAVE_SIDE * WAVE_SIDE / BLOCK_THREADS)

// GPUs have no mode that does this for doubles.
FUNCTION double flushed(double value) { return fabs(value) < 0x1p-1022 ? copysign(0.0, value) : value; }

FUNCTION bool box_holds(struct Box box, int row, int column) {
  return row >= box.top && row < box.bottom && column >= box.left && column < box.right;
}

KERNEL wave_steps(GLOBAL char* workspace, struct WaveParameters p) {
  SHARED double heights[WAVE_SIDE][WAVE_SIDE];
  const int left = p.target.left + (int)(BLOCK % p.blocks_across) * WAVE_CORE - WAVE_MARGIN;
  const int top = p.target.top + (int)(BLOCK / p.blocks_across) * WAVE_CORE - WAVE_MARGIN;
  const struct Box core = {left + WAVE_MARGIN, top + WAVE_MARGIN, left + WAVE_MARGIN + WAVE_CORE,
                           top + WAVE_MARGIN + WAVE_CORE};
  const struct Box within_edges = {1, 1, p.width - 1, p.height - 1};
  const int column = THREAD % WAVE_SIDE;
  const int first = THREAD / WAVE_SIDE * WAVE_STRIP;
  // The margin's outer points may be wrong.
  const int west = column > 0 ? column - 1 : column;
  const int east = column + 1 < WAVE_SIDE ? column + 1 : column;
  const int above = first > 0 ? first - 1 : first;
  const int below = first + WAVE_STRIP < WAVE_SIDE ? first + WAVE_STRIP : first;
  const i64 origin = 2 * ((i64)(top + first) * p.width + left + column);
  GLOBAL const double* from = (GLOBAL const double*)(workspace + p.from);

  double now[WAVE_STRIP], before[WAVE_STRIP];
  u32 moving = 0;
  UNROLL for (int i = 0; i < WAVE_STRIP; ++i) {
    const bool present = box_holds(p.source, top + first + i, left + column);
    heights[first + i][column] = now[i] = present ? flushed(from[origin + (i64)i * 2 * p.width]) : 0;
    before[i] = present ? flushed(from[origin + (i64)i * 2 * p.width + 1]) : 0;
    // A clamp's mark is not equal to itself.
    if (before[i] == before[i] && box_holds(within_edges, top + first + i, left + column)) moving |= 1U << i;
  }
  BARRIER();

  for (int step = 0; step < p.steps; ++step) {
    double north = heights[above][column];
    const double last_south = heights[below][column];
    UNROLL for (int i = 0; i < WAVE_STRIP; ++i) {
      const double south = i + 1 < WAVE_STRIP ? now[(i + 1) % WAVE_STRIP] : last_south;
      const double sum =
          flushed(flushed(north + heights[first + i][west]) + flushed(heights[first + i][east] + south));
      const double rest = flushed(fma(p.own, now[i], -flushed(p.memory * before[i])));
      north = now[i];
      if ((moving >> i & 1) != 0) {
        before[i] = now[i];
        now[i] = flushed(fma(p.coupling, sum, rest));
      }
    }
    BARRIER();
    UNROLL for (int i = 0; i < WAVE_STRIP; ++i) heights[first + i][column] = now[i];
    BARRIER();

    for (int tap = THREAD; tap < p.tap_count; tap += BLOCK_THREADS) {
      GLOBAL const int* place = (GLOBAL const int*)(workspace + p.taps) + (i64)2 * tap;
      if (!box_holds(core, place[0], place[1])) continue;
      ((GLOBAL double*)(workspace + p.samples))[(i64)step * p.tap_count + tap] =
          heights[place[0] - top][place[1] - left];
    }
  }

  GLOBAL double* to = (GLOBAL double*)(workspace + p.to);
  UNROLL for (int i = 0; i < WAVE_STRIP; ++i) {
    if (!box_holds(core, top + first + i, left + column) ||
        !box_holds(p.target, top + first + i, left + column))
      continue;
    to[origin + (i64)i * 2 * p.width] = now[i];
    to[origin + (i64)i * 2 * p.width + 1] = before[i];
  }
}
