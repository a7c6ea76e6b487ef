// Runs up to WAVE_STAGED_STEPS of point.hpp's steps of two stages, in one pass down the tile. As in
// kernel.cl, a thread has a column. When row r comes in to a step, row r - 1 gets its moment, and row r - 2
// its next height.
//
// The padded tile's outermost points are all treated as the sheet's edge. Where they are halo, that is wrong
// no sooner than anything else would be.

// What a step keeps of the rows above the one that comes in, nearest first.
struct StepState {
  struct WavePoint points[2];  // rows r - 1 and r - 2
  double z[2];
  double moments[2];  // rows r - 2 and r - 3
  double down[2];     // their twists, on a side edge
  double across;      // the twist of row r - 2, on the top or the bottom edge
};

// What a thread's neighbours have of the same rows.
struct Beside {
  double z, moment, across;
};

// A stage's values round a point.
struct Cross {
  double north, west, centre, east, south;
};

FUNCTION double plus(double a, double b) { return flushed(a + b); }
FUNCTION double times(double a, double b) { return flushed(a * b); }
FUNCTION double fused(double a, double b, double c) { return flushed(fma(a, b, c)); }
FUNCTION double along(double centre, double a, double b) { return fused(-2, centre, plus(a, b)); }
FUNCTION double curve_of(struct Cross x) {
  return fused(-4, x.centre, plus(plus(x.north, x.west), plus(x.east, x.south)));
}

// 1 on the first of `count`, -1 on the last, and else 0.
FUNCTION int inward_from(int index, int count) { return index == 0 ? 1 : index == count - 1 ? -1 : 0; }
FUNCTION double inward(int way, double before, double after) { return way > 0 ? after : before; }

struct Moment {
  double moment, across, down;
};

FUNCTION struct Moment moment_of(struct Cross z, bool is_clamped, int down, int right,
                                 struct WaveParameters p) {
  struct Moment made = {z.centre, 0, 0};
  if (p.is_plate == 0) return made;
  const double below = inward(down, z.north, z.south);
  const double beside = inward(right, z.west, z.east);
  if (down == 0 && right == 0) {
    made.moment = curve_of(z) * (is_clamped ? 2 : 1);
  } else if (p.edges != WAVE_FREE) {
    made.moment = p.edges == WAVE_CLAMPED ? 2 * (down != 0 ? below : beside) : 0;
  } else {
    const double bend = down != 0 ? along(z.centre, z.west, z.east) : along(z.centre, z.north, z.south);
    made.moment = down != 0 && right != 0 ? 0 : times(1 - p.poisson, bend);
    made.across = fused(1 + p.poisson, made.moment, times(2 * (1 - p.poisson), plus(below, -z.centre)));
    made.down = fused(1 + p.poisson, made.moment, times(2 * (1 - p.poisson), plus(beside, -z.centre)));
  }
  return made;
}

// `twist` has the twists across on its west and east, and the twists down on its north, centre and south.
FUNCTION double edge_force(struct Cross moment, struct Cross twist, double across, int down, int right) {
  if (down != 0 && right != 0) {
    return 2 * plus(plus(inward(right, twist.west, twist.east), -across),
                    plus(inward(down, twist.north, twist.south), -twist.centre));
  }
  const double inner =
      down != 0 ? inward(down, moment.north, moment.south) : inward(right, moment.west, moment.east);
  return fused(
      2, plus(inner, -moment.centre),
      down != 0 ? along(across, twist.west, twist.east) : along(twist.centre, twist.north, twist.south));
}

// Takes in `point` of `row`, and returns the point two rows above it, one step later.
FUNCTION struct WavePoint take_step(struct StepState* state, struct WavePoint point, int row, int x,
                                    struct Beside west, struct Beside east, struct WaveParameters p) {
  // A clamped point has a NaN in `before`, which is not equal to itself.
  const double z = p.viscosity != 0 && point.before == point.before
                       ? fused(p.viscosity, plus(point.now, -point.before), point.now)
                       : point.now;
  const int right = inward_from(x, p.width);
  const struct Cross heights = {state->z[1], west.z, state->z[0], east.z, z};
  const struct Moment made = moment_of(heights, state->points[0].before != state->points[0].before,
                                       inward_from(row - 1, p.height), right, p);

  const int down = inward_from(row - 2, p.height);
  const struct Cross moments = {state->moments[1], west.moment, state->moments[0], east.moment, made.moment};
  const struct Cross twists = {state->down[1], west.across, state->down[0], east.across, made.down};
  struct WavePoint result = state->points[1];
  const bool is_edge = down != 0 || right != 0;
  if (result.before == result.before && (!is_edge || p.edges == WAVE_FREE)) {
    const double rest = fused(p.own, result.now, -times(p.memory, result.before));
    result.before = result.now;
    result.now = is_edge
                     ? fused(p.coupling, edge_force(moments, twists, state->across, down, right), rest + 0.0)
                     : fused(p.coupling, curve_of(moments), rest);
  }

  const struct StepState moved = {{point, state->points[0]},
                                  {z, state->z[0]},
                                  {made.moment, state->moments[0]},
                                  {made.down, state->down[0]},
                                  made.across};
  *state = moved;
  return result;
}

KERNEL wave_stages(GLOBAL char* workspace, struct WaveParameters p) {
  SHARED struct Beside beside[WAVE_STAGED_STEPS][BLOCK_THREADS];
  const int thread = THREAD;
  const int west = thread > 0 ? thread - 1 : thread;
  const int east = thread + 1 < BLOCK_THREADS ? thread + 1 : thread;
  const struct Strip strip = strip_of(workspace, p, 2 * p.steps);
  GLOBAL const struct WavePoint* from = (GLOBAL const struct WavePoint*)(workspace + p.from);
  GLOBAL struct WavePoint* to = (GLOBAL struct WavePoint*)(workspace + p.to);
  GLOBAL const struct WaveTap* taps = (GLOBAL const struct WaveTap*)(workspace + p.taps);
  GLOBAL double* samples = (GLOBAL double*)(workspace + p.samples);

  const struct StepState empty = {{{0, 0}, {0, 0}}, {0, 0}, {0, 0}, {0, 0}, 0};
  struct StepState states[WAVE_STAGED_STEPS];
  UNROLL for (int step = 0; step < WAVE_STAGED_STEPS; ++step) states[step] = empty;
  struct WavePoint coming = point_at(from, p.width, strip, strip.first);

  UNROLL_BY(1) for (int row = strip.first; row < strip.end; ++row) {
    struct WavePoint point = {flushed(coming.now),
                              coming.before == coming.before ? flushed(coming.before) : coming.before};
    coming = point_at(from, p.width, strip, row + 1);
    UNROLL for (int step = 0; step < WAVE_STAGED_STEPS; ++step) {
      const struct Beside own = {states[step].z[0], states[step].moments[0], states[step].across};
      beside[step][thread] = own;
    }
    BARRIER();
    UNROLL for (int step = 0; step < WAVE_STAGED_STEPS; ++step) {
      if (step >= p.steps) continue;
      point =
          take_step(&states[step], point, row - 2 * step, strip.x, beside[step][west], beside[step][east], p);
      UNROLL_BY(1) for (int tap = strip.first_tap; tap < strip.end_tap; ++tap) {
        if (taps[tap].row == row - 2 * step - 2 && writes(strip, taps[tap].row, taps[tap].column))
          samples[(i64)step * p.tap_count + tap] = point.now;
      }
    }
    BARRIER();
    if (writes(strip, row - 2 * p.steps, strip.x)) to[(i64)(row - 2 * p.steps) * p.width + strip.x] = point;
  }
}
