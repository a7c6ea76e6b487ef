// The rows that the tuned kernel is working on, in a layout where the stencil needs no lane shifts.
//
// A row is cut into as many equal runs as a vector has lanes. Slot x holds the x-th point of every run, as
// one vector for each of two time levels. The east and west neighbours of a slot are then whole slots. Past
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

#include <array>

#include "codelets/wave/tile.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::wave::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, 8>;
using Vector = hn::Vec<Tag>;
inline constexpr Index kLanes = hn::MaxLanes(Tag());

HWY_INLINE Vector load(const double* from) { return hn::Load(Tag(), from); }
HWY_INLINE void store(Vector vector, double* to) { hn::Store(vector, Tag(), to); }

// The indices that rotate a vector, so that lane i gets the value of lane i + `by`.
constexpr std::array<std::int64_t, kLanes> turned_lanes(Index by) {
  std::array<std::int64_t, kLanes> from{};
  for (Index lane = 0; lane < kLanes; ++lane) from[lane] = (lane + by + kLanes) % kLanes;
  return from;
}

template <bool Masked>
struct Window {
  // A masked membrane has a third vector in each slot: the coupling, which is zero at a clamped point.
  static constexpr Index kSlot = (Masked ? 3 : 2) * kLanes;

  // Level s holds the heights after s steps. The initial `now` and `before` are levels 0 and -1.
  double* at(Index level, Index row, Index slot) const {
    return memory + slot * stride + row * kSlot + (level & 1) * kLanes;
  }
  double* coupling(Index row, Index slot) const {
    return Masked ? at(0, row, slot) + 2 * kLanes : couplings + slot * kLanes;
  }
  Index coupling_stride() const { return Masked ? stride : kLanes; }

  // Copies `block.width` slots of `block.height` rows by one row's length, forwards if `Laps` is 1 and
  // backwards if it is -1. The lanes are rotated, so the copies stand for the same points.
  template <int Laps>
  HWY_INLINE void lap(double* from, Extent block) const {
    alignas(64) static constexpr auto kTurned = turned_lanes(Laps);
    const auto turn = hn::SetTableIndices(Tag(), kTurned.data());
    const Index next_slot = stride;
    double* to = from + Laps * slots * stride;
    for (Index slot = 0; slot < block.width; ++slot, from += next_slot, to += next_slot) {
#pragma GCC unroll 4
      for (Index row = 0; row < block.height; ++row) {
        store(hn::TableLookupLanes(load(from + row * kSlot), turn), to + row * kSlot);
      }
    }
  }

  double* memory;
  double* couplings;  // one vector for each slot, which all rows share unless `Masked`
  Index slots;        // in a row
  Index stride;       // from a slot to the next, in doubles
};

}  // namespace scree::wave::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
