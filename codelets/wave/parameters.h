// What the wave's device kernel is told. Offsets are bytes into the workspace; boxes are within the tile.
#ifndef SCREE_WAVE_PARAMETERS_H
#define SCREE_WAVE_PARAMETERS_H

#ifndef __OPENCL_C_VERSION__
#include "codelets/dialect.h"
#endif

// A block holds a square of points, and is right about all but its margin.
#define WAVE_SIDE 64
#define WAVE_MARGIN 8
#define WAVE_CORE (WAVE_SIDE - 2 * WAVE_MARGIN)

#ifdef __OPENCL_C_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

struct WaveParameters {
  i64 from, to;
  i64 taps;     // a row and a column each, as ints
  i64 samples;  // a double for each tap, after each step
  double own, memory, coupling;
  struct Box source;  // is read
  struct Box target;  // is written
  int width, height;
  int blocks_across;
  int steps;
  int tap_count;
};

#endif
