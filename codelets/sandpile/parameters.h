// What the sandpile's device kernel is told. Offsets are bytes into the workspace; boxes are within the tile.
#ifndef SCREE_SANDPILE_PARAMETERS_H
#define SCREE_SANDPILE_PARAMETERS_H

#ifndef __OPENCL_C_VERSION__
#include "codelets/dialect.h"
#endif

// A block holds a square of cells, and is right about all but its margin.
#define SAND_SIDE BLOCK_THREADS
#define SAND_MARGIN 32
#define SAND_CORE (SAND_SIDE - 2 * SAND_MARGIN)

// The report is five ints that start as zeros and only rise. The last four bound the unstable cells.
#define SAND_LAST_TOPPLING 0
#define SAND_FROM_RIGHT 1
#define SAND_FROM_BOTTOM 2
#define SAND_RIGHT 3
#define SAND_BOTTOM 4
#define SAND_REPORT_INTS 5

struct SandpileParameters {
  i64 from, to;
  i64 report;
  i64 top_row;        // a u64 count of topplings for each column, or -1 if they are not wanted
  i64 spare;          // two squares of cells for each block
  struct Box source;  // all outside it is sink
  struct Box target;  // is written
  struct Box owned;   // is reported on
  int width, cell_bytes;
  int blocks_across;
  int steps;  // a sweep of the chessboard is two
  int steps_before;
  int first_colour;  // the parity of row + column that topples first, or -1 if all topple at once
  int is_last;
};

#endif
