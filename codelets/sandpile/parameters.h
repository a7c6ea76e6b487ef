// The parameters of the sandpile's device kernels. Offsets are bytes into the workspace; boxes are in the
// tile's coordinates.
#ifndef SCREE_SANDPILE_PARAMETERS_H
#define SCREE_SANDPILE_PARAMETERS_H

#ifndef __OPENCL_C_VERSION__
#include "codelets/dialect.h"
#endif

// A block of threads holds a rectangle of cells. Errors spread in from its edges by one cell a step, so only
// the core, inside the margin, is kept.
#define SAND_ROWS 256
#define SAND_COLUMNS BLOCK_THREADS
#define SAND_MARGIN 32
#define SAND_WORDS (SAND_ROWS / 32)
#define SAND_CORE_ROWS (SAND_ROWS - 2 * SAND_MARGIN)
#define SAND_CORE_COLUMNS (SAND_COLUMNS - 2 * SAND_MARGIN)
#define SAND_CORE_WORDS ((i64)3 * SAND_WORDS * SAND_CORE_COLUMNS)

// Indices into the report, an array of ints that start at zero and are updated by atomic maximum.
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
  i64 sink_rows;      // a bit a cell, in rows of `sink_pitch` u64; or -1 if there are no sinks
  i64 sink_columns;   // the same as the threads hold them: SAND_WORDS for each thread of each block
  struct Box source;  // the cells that the blocks' cores cover; all outside it are sinks
  struct Box owned;   // the cells that the report describes and the last launch writes
  int width, cell_bytes;
  int blocks_across, blocks_down;
  int launch;        // the number of this launch, counted from 1
  int steps;         // an asynchronous sweep takes two steps
  int first_colour;  // the parity of row + column that topples first, or -1 if all topple at once
  int is_last;
  int sink_pitch, sink_shift;   // the bit of column 0
  int relay_column, relay_row;  // far outside the tile if there is none
};

struct ImageParameters {
  i64 from, to;
  i64 row_step, column_step;  // in `from`, in cells
  int columns, rows;
  int pitch, cell_bytes;  // of `to`
};

#endif
