// What percolation's device kernel is told. Offsets are bytes into the workspace.
#ifndef SCREE_PERCOLATION_PARAMETERS_H
#define SCREE_PERCOLATION_PARAMETERS_H

#ifndef __OPENCL_C_VERSION__
#include "codelets/dialect.h"
#endif

#define PERCOLATION_EPOCH 128

// A probability below 1, as its binary digits: some zeros, and then 64 that hold all the rest.
struct ChanceDigits {
  u64 digits;
  int zeros;
  int length;  // up to the last 1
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
  int kind;  // in the order of Kind
  int width, lines;
  int whole_ring;                  // and no halo
  int source_words, target_words;  // of each line
  int span, core;                  // the words of a line that a block holds, and that it gets right
  int blocks_across;
  int steps;
  int is_last;
};

#endif
