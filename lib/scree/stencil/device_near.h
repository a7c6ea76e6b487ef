// What a rule is given on a device. cuda_kernel.hpp and opencl_kernel.cpp define the kScree constants, and
// the SCREE_ macros.

typedef struct {
  SCREE_RING const unsigned char* ring;  // of the step before, at this cell's place in a slice
  SCREE_GLOBAL unsigned char* workspace;
  const ScreeLaunch* launch;
  int x, y, slice;  // within the padded tile
  int step;         // within the task, from 0
  int is_plain;     // all its neighbours lie in the tile
} Neighbourhood;

SCREE_FUNCTION int scree_through_mirrors(int index, int length, int mirrors) {
  while ((index < 0 && (mirrors & 1)) || (index >= length && (mirrors & 2)))
    index = index < 0 ? -1 - index : length - 1 - (index - length);
  return index;
}

SCREE_FUNCTION int scree_wrapped(int index, int length) {
  return index >= 0 && index < length ? index : (index % length + length) % length;
}

// The first cell of that slice in a ring.
SCREE_FUNCTION int scree_slot(int slice) {
  return (int)((unsigned)(slice + kScreeSteps * kScreeSlices) % kScreeSlices) * (kScreeWidth * kScreeHeight);
}

SCREE_FUNCTION int scree_is_near(Neighbourhood at, scree_i64 deeper, scree_i64 down, scree_i64 right) {
  if (deeper >= -kScreeRadius && deeper <= kScreeRadius && down >= -kScreeRadius && down <= kScreeRadius &&
      right >= -kScreeRadius && right <= kScreeRadius)
    return 1;
  ((SCREE_GLOBAL ScreeReport*)(at.workspace + at.launch->report))->read_past_radius = 1;
  return 0;
}

// A slice holds what lies beyond its own sides. Only a mirror across the stream is followed here.
SCREE_FUNCTION SCREE_RING const unsigned char* scree_cell(Neighbourhood at, scree_i64 deeper, scree_i64 down,
                                                          scree_i64 right) {
  if (!scree_is_near(at, deeper, down, right)) deeper = down = right = 0;
  const int slice = scree_through_mirrors(at.slice + (int)deeper, at.launch->size[2],
                                          at.is_plain ? 0 : at.launch->mirrors >> 4);
  return at.ring + (scree_i64)(scree_slot(slice) + (int)down * kScreeWidth + (int)right) * kScreeCellBytes;
}

SCREE_FUNCTION scree_i64 scree_place(const ScreeLaunch* p, int x, int y, int slice) {
  return ((scree_i64)slice * p->size[1] + y) * p->size[0] + x;
}

SCREE_FUNCTION SCREE_GLOBAL const unsigned char* scree_read_only(Neighbourhood at, scree_i64 deeper,
                                                                 scree_i64 down, scree_i64 right) {
  if (!scree_is_near(at, deeper, down, right)) deeper = down = right = 0;
  const ScreeLaunch* p = at.launch;
  const int x = at.x + (int)right;
  const scree_i64 place =
      at.is_plain
          ? scree_place(p, x, at.y + (int)down, at.slice + (int)deeper)
          : scree_place(p, p->wraps ? scree_wrapped(x, p->size[0]) : scree_through_mirrors(x, p->size[0], 3),
                        scree_through_mirrors(at.y + (int)down, p->size[1], 3),
                        scree_through_mirrors(at.slice + (int)deeper, p->size[2], 3));
  return at.workspace + p->maps + place * kScreeReadOnlyBytes;
}

SCREE_FUNCTION scree_i64 scree_in_field(Neighbourhood at, int axis, int index) {
  return scree_wrapped(at.launch->origin[axis] + index, at.launch->field[axis]);
}
SCREE_FUNCTION scree_i64 scree_column(Neighbourhood at) { return scree_in_field(at, 0, at.x); }
SCREE_FUNCTION scree_i64 scree_row(Neighbourhood at) {
  return kScreeHeight == 1 ? scree_in_field(at, 2, at.slice) : scree_in_field(at, 1, at.y);
}
SCREE_FUNCTION scree_i64 scree_layer(Neighbourhood at) {
  return kScreeHeight == 1 ? 0 : scree_in_field(at, 2, at.slice);
}
SCREE_FUNCTION scree_i64 scree_step(Neighbourhood at) { return at.launch->first_step + at.step; }

SCREE_FUNCTION scree_u64 scree_random_bits(Neighbourhood at, int number) {
  return scree_draw((int)scree_column(at), (int)scree_row(at), (int)scree_layer(at), number,
                    ((SCREE_GLOBAL const scree_u64*)(at.workspace + at.launch->keys))[at.step]);
}
