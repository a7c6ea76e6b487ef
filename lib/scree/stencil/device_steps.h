// Several steps of a rule in one launch. window.hpp describes the method. It follows device_near.h, and the
// rule's `Cell` and `scree_next`.

SCREE_DEVICE int scree_holds(ScreeBox box, int x, int y, int slice) {
  return x >= box.low[0] && x < box.high[0] && y >= box.low[1] && y < box.high[1] && slice >= box.low[2] &&
         slice < box.high[2];
}

// What so many later steps read.
SCREE_DEVICE ScreeBox scree_grown(ScreeBox box, int steps) {
  const int by = steps * kScreeRadius;
  const int down = kScreeHeight == 1 ? 0 : by;
  const ScreeBox grown = {{box.low[0] - by, box.low[1] - down, box.low[2] - by},
                          {box.high[0] + by, box.high[1] + down, box.high[2] + by}};
  return grown;
}

// The members of a packed struct may lie anywhere, so they are moved as bytes.
SCREE_DEVICE void scree_add(SCREE_GLOBAL const ScreeMember* members, int count,
                            SCREE_GLOBAL const unsigned char* amount, unsigned char* cell) {
  for (int i = 0; i < count; ++i) {
    const ScreeMember member = members[i];
    scree_u64 sum = 0;
    scree_u64 term = 0;
    for (int byte = 0; byte < member.bytes; ++byte) {
      sum |= (scree_u64)cell[member.offset + byte] << 8 * byte;
      term |= (scree_u64)amount[member.offset + byte] << 8 * byte;
    }
    if (member.kind != kScreeReal) {
      sum = member.kind == kScreeFlag ? sum | term : sum + term;
    } else if (member.bytes == 4) {
      sum = SCREE_FLOAT_BITS(SCREE_AS_FLOAT((scree_u32)sum) + SCREE_AS_FLOAT((scree_u32)term));
    } else {
#if SCREE_HAS_DOUBLES
      sum = SCREE_DOUBLE_BITS(SCREE_AS_DOUBLE(sum) + SCREE_AS_DOUBLE(term));
#endif
    }
    for (int byte = 0; byte < member.bytes; ++byte)
      cell[member.offset + byte] = (unsigned char)(sum >> 8 * byte);
  }
}

// Returns the cell after its sources. If it `records`, its probes note that.
SCREE_DEVICE Cell scree_serve_points(Neighbourhood at, Cell cell, int records) {
  const ScreeLaunch* p = at.launch;
  SCREE_GLOBAL const int* first = (SCREE_GLOBAL const int*)(at.workspace + p->first_points) + at.slice;
  for (int i = first[0]; i < first[1]; ++i) {
    const ScreePoint point = ((SCREE_GLOBAL const ScreePoint*)(at.workspace + p->points))[i];
    if (point.x != at.x || point.y != at.y) continue;
    if (point.source >= 0) {
      Cell sum = cell;
      scree_add(
          (SCREE_GLOBAL const ScreeMember*)(at.workspace + p->members), p->member_count,
          at.workspace + p->amounts + ((scree_i64)at.step * p->source_count + point.source) * kScreeCellBytes,
          (unsigned char*)&sum);
      SCREE_PUT(&cell, sum);
    } else if (records) {
      SCREE_PUT(
          (SCREE_GLOBAL Cell*)(at.workspace + p->samples) + (scree_i64)at.step * p->probe_count + point.probe,
          cell);
    }
  }
  return cell;
}

SCREE_DEVICE int scree_has_changed(Neighbourhood at, Cell cell) {
  SCREE_RING const unsigned char* old = scree_cell(at, 0, 0, 0);
  int changed = 0;
  for (int byte = 0; byte < kScreeCellBytes; ++byte)
    changed |= (old[byte] ^ ((const unsigned char*)&cell)[byte]) & at.workspace[at.launch->value_bits + byte];
  return changed != 0;
}

// What all cells of a block's share have in common, while the block is at one place in its stream.
typedef struct {
  SCREE_GLOBAL unsigned char* workspace;
  const ScreeLaunch* launch;
  SCREE_RING Cell* rings;
  ScreeBox share;  // the block's results
  int is_plain;    // no side, source or probe is near
} ScreeFront;

// Makes one cell of a level. Level 0 is the tile as it comes. A cell beyond a mirror is computed as its image
// is. Returns the task's last step, from 1, that is known to change the tile.
SCREE_DEVICE int scree_make_cell(ScreeFront front, int level, int index, int slice, int last_change) {
  const ScreeLaunch* p = front.launch;
  const int mirrors = front.is_plain ? 0 : p->mirrors;
  const ScreeBox window = scree_grown(front.share, p->steps);
  const ScreeBox needed = scree_grown(front.share, p->steps - level);
  const int x = window.low[0] + index % kScreeWidth;
  const int y = kScreeHeight == 1 ? 0 : window.low[1] + index / kScreeWidth;
  if (!scree_holds(needed, x, y, slice) || scree_through_mirrors(slice, p->size[2], mirrors >> 4) != slice)
    return last_change;

  const int image_x = scree_through_mirrors(x, p->size[0], mirrors);
  const int image_y = scree_through_mirrors(y, p->size[1], mirrors >> 2);
  const int tile_x = !front.is_plain && p->wraps ? scree_wrapped(x, p->size[0]) : image_x;
  const int ring_cells = kScreeSlices * kScreeWidth * kScreeHeight;
  SCREE_RING Cell* kept =
      front.rings + (level < p->steps ? level * ring_cells + scree_slot(slice) + index : 0);
  int side = -1;
  if (!front.is_plain) {
    if (slice < 0 || slice >= p->size[2]) side = 4 + (slice >= 0);
    if (image_y < 0 || image_y >= p->size[1]) side = 2 + (image_y >= 0);
    if (tile_x < 0 || tile_x >= p->size[0]) side = tile_x >= 0;
  }
  if (side >= 0 || level == 0) {
    SCREE_GLOBAL const Cell* cells =
        (SCREE_GLOBAL const Cell*)(front.workspace + (side >= 0 ? p->outside : p->from));
    SCREE_PUT(kept, cells[side >= 0 ? side : scree_place(p, tile_x, image_y, slice)]);
    return last_change;
  }
  if (!scree_holds(needed, image_x, image_y, slice)) return last_change;

  SCREE_RING const Cell* ring =
      front.rings + ((level - 1) * ring_cells + index + (image_y - y) * kScreeWidth + image_x - x);
  const Neighbourhood at = {(SCREE_RING const unsigned char*)ring,
                            front.workspace,
                            p,
                            tile_x,
                            image_y,
                            slice,
                            p->done + level - 1,
                            front.is_plain};
  const Cell next_cell = scree_next(at);
  const int is_owned = (!front.is_plain || at.step >= last_change) && scree_holds(front.share, x, y, slice) &&
                       scree_holds(p->owned, x, y, slice);
  const Cell cell = front.is_plain ? next_cell : scree_serve_points(at, next_cell, is_owned);
  if (level < p->steps) {
    SCREE_PUT(kept, cell);
  } else {
    SCREE_PUT((SCREE_GLOBAL Cell*)(front.workspace + p->to) + scree_place(p, x, y, slice), cell);
  }
  return is_owned && at.step >= last_change && scree_has_changed(at, cell) ? at.step + 1 : last_change;
}

// Makes a slice of each level. Where a slice is smaller than the block, its threads take several at once.
SCREE_DEVICE int scree_make_slices(ScreeFront front, int newest, int thread, int last_change) {
  const int cells = kScreeWidth * kScreeHeight;
  const int at_once = cells < kScreeThreads ? kScreeThreads / cells : 1;
  for (int level = at_once > 1 ? thread / cells : 0; level <= front.launch->steps; level += at_once) {
    for (int index = thread % cells; index < cells; index += kScreeThreads)
      last_change = scree_make_cell(front, level, index, newest - level * (kScreeRadius + 1), last_change);
  }
  return last_change;
}

SCREE_DEVICE int scree_is_plain(ScreeFront front, int newest) {
  const ScreeLaunch* p = front.launch;
  const ScreeBox window = scree_grown(front.share, p->steps);
  const int oldest = newest - (p->steps + 1) * (kScreeRadius + 1);
  if (window.low[0] < 0 || window.high[0] > p->size[0] || window.low[1] < 0 || window.high[1] > p->size[1] ||
      oldest < 0 || newest >= p->size[2])
    return 0;
  SCREE_GLOBAL const int* first = (SCREE_GLOBAL const int*)(front.workspace + p->first_points);
  return p->source_count + p->probe_count == 0 || first[oldest] == first[newest];
}

// A level works a radius and one more slice behind the level before, so one barrier serves them all.
SCREE_DEVICE void scree_take_steps(SCREE_GLOBAL unsigned char* workspace, const ScreeLaunch* p,
                                   SCREE_RING Cell* rings, int block, int thread) {
  const int halo = p->steps * kScreeRadius;
  const int sides[3] = {kScreeWidth - 2 * halo, kScreeHeight == 1 ? 1 : kScreeHeight - 2 * halo, p->slices};
  const scree_i64 across = (p->computed.high[0] - p->computed.low[0] - 1) / sides[0] + 1;
  const scree_i64 down = (p->computed.high[1] - p->computed.low[1] - 1) / sides[1] + 1;
  const scree_i64 deep = (p->computed.high[2] - p->computed.low[2] - 1) / sides[2] + 1;
  int last_change = p->known_change;
  for (scree_i64 number = block; number < across * down * deep; number += p->blocks) {
    const int place[3] = {(int)(number % across), (int)(number / across % down),
                          (int)(number / across / down)};
    ScreeBox share = p->computed;
    for (int axis = 0; axis < 3; ++axis) {
      share.low[axis] += place[axis] * sides[axis];
      if (share.high[axis] - share.low[axis] > sides[axis]) share.high[axis] = share.low[axis] + sides[axis];
    }
    // Each call is compiled for itself.
    const ScreeFront plain = {workspace, p, rings, share, 1};
    const ScreeFront general = {workspace, p, rings, share, 0};
    for (int newest = share.low[2] - halo; newest < share.high[2] + halo + p->steps; ++newest) {
      last_change = scree_is_plain(plain, newest) ? scree_make_slices(plain, newest, thread, last_change)
                                                  : scree_make_slices(general, newest, thread, last_change);
      SCREE_BARRIER();
    }
  }
  if (last_change > p->known_change)
    SCREE_ATOMIC_MAX(&((SCREE_GLOBAL ScreeReport*)(workspace + p->report))->last_change, last_change);
}
