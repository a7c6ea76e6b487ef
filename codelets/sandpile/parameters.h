// What the sandpile's device kernel is told. Offsets are bytes into the workspace; boxes are within the tile.
#ifndef SCREE_SANDPILE_PARAMETERS_H
#define SCREE_SANDPILE_PARAMETERS_H

#ifndef __OPENCL_C_VERSION__
#include "codelets/dialect.h"
#endif

// A block holds a rectangle of cells, and is right about all but its margin.
#define SAND_ROWS 256
#define SAND_COLUMNS BLOCK_THREADS
#define SAND_MARGIN 32
#define SAND_WORDS (SAND_ROWS / 32)
#define SAND_CORE_ROWS (SAND_ROWS - 2 * SAND_MARGIN)
#define SAND_CORE_COLUMNS (SAND_COLUMNS - 2 * SAND_MARGIN)
#define SAND_CORE_WORDS ((i64)3 * SAND_WORDS * SAND_CORE_COLUMNS)

// The report is ints that start as zeros and only rise.
#define SAND_LAST_TOPPLING 0
#define SAND_FROM_RIGHT 1  // this and the next three bound the unstable cells
#define SAND_FROM_BOTTOM 2
#define SAND_RIGHT 3
#define SAND_BOTTOM 4
#define SAND_LAST_TALL 5  // the last even launch that met a tall cell, and then the last odd one
#define SAND_REPORT_INTS 7

struct SandpileParameters {
  i64 from, to;
  i64 planes_from, planes_to;  // SAND_CORE_WORDS for each block
  i64 report;
  i64 top_row;        // a u64 count of topplings for each column, or -1 if they are not wanted
  i64 spare;          // two rectangles of cells for each block
  struct Box source;  // the blocks' cores cover it, and all outside it is sink
  struct Box owned;   // is reported on, and is all that the last launch writes
  int width, cell_bytes;
  int blocks_across, blocks_down;
  int launch;        // from 1
  int steps;         // a sweep of the chessboard is two
  int first_colour;  // the parity of row + column that topples first, or -1 if all topple at once
  int is_last;
};

#endif
