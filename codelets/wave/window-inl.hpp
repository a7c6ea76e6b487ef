// The rows that the tuned kernel is working on, in a layout where the stencil needs no lane shifts.
//
// A row is cut into as many equal runs as a vector has lanes. Slot x holds the x-th point of every run, as
// one vector for each level that is kept. The east and west neighbours of a slot are then whole slots. Past
// its last slot, a row continues with its first slots, rotated by one lane.
//
// The same slot of consecutive rows is contiguous in memory, and the next slot starts as many rows later as
// the window holds. A new row therefore overwrites the oldest row of the next slot, which is no longer
// needed, and the window slides down the tile without wrapping or copying.

#if defined(SCREE_WAVE_WINDOW_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_WAVE_WINDOW_INL
#undef SCREE_WAVE_WINDOW_INL
#else
#define SCREE_WAVE_WINDOW_INL
#endif

#include <hwy/highway.h>

#include "codelets/wave/tile.hpp"
#include "codelets/wave/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::wave::HWY_NAMESPACE {

// A slot's vectors: the heights at two times; the moment, if a step has two stages; and, if the sheet is
// masked, the coupling, which is zero at a clamped point.
constexpr Index slot_doubles(bool masked, int stages) { return (1 + stages + (masked ? 1 : 0)) * kLanes; }

template <bool Masked, int Stages>
struct Window {
  static constexpr bool kMasked = Masked;
  static constexpr int kStages = Stages;
  static constexpr Index kSlot = slot_doubles(Masked, Stages);
  static constexpr Index kMoment = 2 * kLanes;
  static constexpr Index kCoupling = kSlot - kLanes;

  // Level s is the result of s stages. The initial `now` and `before` are levels 0 and -`Stages`.
  double* at(Index level, Index row, Index slot) const {
    const Index vector = Stages == 1 ? level & 1 : (level & 1) != 0 ? 2 : level >> 1 & 1;
    return memory + slot * stride + row * kSlot + vector * kLanes;
  }
  double* coupling(Index row, Index slot) const {
    return Masked ? at(0, row, slot) + kCoupling : couplings + slot * kLanes;
  }
  Index coupling_stride() const { return Masked ? stride : kLanes; }

  struct Place {
    Index slot, lane;
  };
  // Where a column lies, if the row is taken to start at slot `first`.
  Place place_of(Index column, Index first) const {
    return place_of({column % slots, column / slots}, first);
  }
  Place place_of(Place place, Index first) const {
    return place.slot >= first ? place : Place{place.slot + slots, (place.lane + kLanes - 1) % kLanes};
  }

  // Copies `block.width` slots of `block.height` rows by one row's length, forwards if `Laps` is 1 and
  // backwards if it is -1. The lanes are rotated, so the copies stand for the same points.
  template <int Laps>
  HWY_INLINE void lap(double* from, Extent block) const {
    const Index next_slot = stride;
    double* to = from + Laps * slots * stride;
    for (Index slot = 0; slot < block.width; ++slot, from += next_slot, to += next_slot) {
#pragma GCC unroll 4
      for (Index row = 0; row < block.height; ++row) {
        store(turned<Laps>(load(from + row * kSlot)), to + row * kSlot);
      }
    }
  }

  double* memory;
  double* couplings;  // one vector for each slot, which all rows share unless `Masked`
  Index slots;        // in a row
  Index reach;        // slots in a row, with its overhang
  Index stride;       // from a slot to the next, in doubles
};

}  // namespace scree::wave::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
