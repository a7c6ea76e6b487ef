// What the wave's device kernel is told. Offsets are bytes into the workspace; boxes are within the tile.
#ifndef SCREE_WAVE_PARAMETERS_H
#define SCREE_WAVE_PARAMETERS_H

#ifndef __OPENCL_C_VERSION__
#include "codelets/dialect.h"
#endif

// A block goes down a strip of columns, and is right about all but its margin.
#define WAVE_MARGIN 12
#define WAVE_CORE (BLOCK_THREADS - 2 * WAVE_MARGIN)

#ifdef __OPENCL_C_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

struct WaveTap {
  int row, column;
};

struct WaveParameters {
  i64 from, to;
  i64 taps;     // a WaveTap each
  i64 samples;  // a double for each tap, after each step
  double own, memory, coupling;
  double faint;       // in a launch, only a height below this can give rise to a subnormal
  struct Box source;  // is read
  struct Box target;  // is written
  int width, height;
  int blocks_across;
  int block_rows;  // that a block writes
  int steps;
  int tap_count;
};

#endif
