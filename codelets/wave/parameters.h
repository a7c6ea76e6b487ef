// The parameters of the wave's device kernels. Offsets are bytes into the workspace; boxes are in the tile's
// coordinates.
#ifndef SCREE_WAVE_PARAMETERS_H
#define SCREE_WAVE_PARAMETERS_H

#ifndef __OPENCL_C_VERSION__
#include "codelets/dialect.h"
#endif

// A block of threads goes down BLOCK_THREADS columns. Errors spread in from its sides by one column a step,
// so only the core, inside the margin, is kept.
#define WAVE_MARGIN 12
#define WAVE_CORE (BLOCK_THREADS - 2 * WAVE_MARGIN)
// With two stages, so many steps fill the registers.
#define WAVE_STAGED_STEPS 4

// As in wave::Edges.
#define WAVE_CLAMPED 1
#define WAVE_FREE 2

#ifdef __OPENCL_C_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

struct WaveTap {
  int row, column;
};

struct WaveParameters {
  i64 from, to;
  i64 taps;     // an array of `tap_count` WaveTaps
  i64 samples;  // a double for each tap, after each step
  double own, memory, coupling, viscosity, poisson;
  double faint;       // in a launch, only a height below this can give rise to a subnormal
  struct Box source;  // the points that are read
  struct Box target;  // the points that are written
  int width, height;
  int blocks_across;
  int block_rows;  // how many rows a block writes
  int steps;
  int tap_count;
  int is_plate, edges;
};

#endif
