// The parameters of percolation's device kernel. Offsets are bytes into the workspace.
#ifndef SCREE_PERCOLATION_PARAMETERS_H
#define SCREE_PERCOLATION_PARAMETERS_H

#ifndef __OPENCL_C_VERSION__
#include "codelets/dialect.h"
#endif

#define PERCOLATION_STREAM_ROWS 128
#define PERCOLATION_TORUS_STREAM_ROWS 32

// A probability below 1, as its binary digits: some zeros, and then 64 that hold all the rest.
struct ChanceDigits {
  u64 digits;
  int zeros;
  int length;  // the number of digits up to and including the last 1
  int is_certain;
};

struct PercolationParameters {
  i64 from, to;
  i64 report;  // an int, which the last launch sets if a site is wet
  i64 row;
  u64 seed;
  struct ChanceDigits chances[2];
  u32 ring_words, first_word, first_line;
  u32 first_sites, last_sites;  // see ring.hpp
  int sites_in_last_word;
  int kind;  // a percolation::Kind, as an integer
  int width, lines;
  int whole_ring;                  // 1 if each line is a whole ring, and so has no halo
  int source_words, target_words;  // how many words of each line are read, and written
  int span, core;                  // how many words of a line a block holds, and how many of those it writes
  int blocks_across;
  int steps;
  int is_last;
  // Only for tori, whose `first_line` is within them.
  int is_first;
  int target_lines;
  u32 first_torus;
  i64 torus_lines;
  i64 streams;  // 16 bytes for each word, in each of three planes
};

#endif
