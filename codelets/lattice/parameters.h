// The parameters of the device kernel for any lattice. Offsets are bytes into the workspace.
#ifndef SCREE_LATTICE_PARAMETERS_H
#define SCREE_LATTICE_PARAMETERS_H

#ifndef __OPENCL_C_VERSION__
#include "codelets/dialect.h"
#endif

// What a launch does.
#define LATTICE_SLICE 0
#define LATTICE_SWEEP 1
#define LATTICE_UNSLICE 2

// Planes, of a word for each thread.
#define LATTICE_REST 0  // three: the bits of h mod d
#define LATTICE_LIVE 3
#define LATTICE_OWNED 4
#define LATTICE_FALLING 5  // two, which take turns
#define LATTICE_PLANES 7

// Indices into the report, an array of ints that start at zero and are updated by atomic maximum.
#define LATTICE_LAST_TOPPLING 0
#define LATTICE_FROM_RIGHT 1  // this and the next three bound the unstable cells
#define LATTICE_FROM_BOTTOM 2
#define LATTICE_RIGHT 3
#define LATTICE_BOTTOM 4
#define LATTICE_IS_TALL 5
#define LATTICE_REPORT_INTS 6

struct LatticeParameters {
  i64 from, to;
  i64 planes;
  i64 report;
  i64 sinks;  // a bit a cell, in rows of `words` u32; or -1 if there are none
  // For each parity of row + column, a byte for each neighbour: two bits each for right, down and deeper,
  // plus 1.
  u64 even_offsets, odd_offsets;
  struct Box owned;
  int width, rows, cell_bytes;
  int words;  // in a row; even
  int degree;
  int first_parity;                // of the tile's corner
  int layer_rows, first_in_layer;  // 0 on a flat lattice; and the place of the tile's first row in its layer
  int closes_columns, closes_rows, closes_layer;
  int phase, sweep;
};

#endif
