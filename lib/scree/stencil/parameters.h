// What a launch tells the CUDA and OpenCL kernels, and what they answer, in the C that they share with C++.
// The kernels stream along the third axis, so a flat field is one cell high, and its rows are the slices.

typedef struct {
  int low[3], high[3];
} ScreeBox;

typedef struct {
  // Bytes into the workspace. `maps` are the read-only cells.
  scree_i64 from, to, maps, rule, outside, value_bits, members, keys, first_points, points, amounts, report,
      samples, sums, rings;
  scree_i64 first_step;  // the rule's, in the task's first
  int done, steps;       // of the task before this launch, and of this launch
  int known_change, member_count, source_count, probe_count;
  int blocks, slices;  // of the launch, and of a block's share
  int mirrors;         // a bit for each side that is one, before and after each axis
  int wraps;           // the first axis is periodic, and has no halo
  int size[3];         // of the padded tile
  int origin[3];       // its place in the field
  int field[3];
  ScreeBox computed, owned;
} ScreeLaunch;

typedef struct {
  int kind, bytes, offset;
} ScreeMember;
enum { kScreeInteger, kScreeReal, kScreeFlag };

// A slice lists its sources, and then its probes.
typedef struct {
  int x, y;
  int source, probe;  // its number in the task, or -1
} ScreePoint;

typedef struct {
  int last_change;
  int read_past_radius;
  int fuses;       // the kernel was compiled to round a * b + c once
  float near_one;  // for finding that out
} ScreeReport;

// A block of the reduction takes so few cells that its digits can't overflow.
enum { kScreeDigitBits = 16, kScreeDigits = 132, kScreeReducedCells = 16384 };

typedef struct {
  int digits[kScreeDigits];       // of the finite residuals' exact sum, from the least double up
  scree_u64 largest, not_finite;  // as bits: the maximum of all, and the sum of the others
} ScreeSums;
