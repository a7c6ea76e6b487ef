#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/sandpile/bits.cpp"
#include "codelets/sandpile/bits.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Each target gets its functions from the panels or from the strips.
#include "codelets/sandpile/panel_slicing-inl.hpp"
#include "codelets/sandpile/panel_sweeps-inl.hpp"
#include "codelets/sandpile/strips-inl.hpp"

#if HWY_ONCE
namespace scree::sandpile {

HWY_EXPORT(used_plane_bytes);
HWY_EXPORT(usual_adder);
HWY_EXPORT(uses_panels);
HWY_EXPORT(slice);
HWY_EXPORT(unslice);
HWY_EXPORT(mark_sinks);
HWY_EXPORT(sweep_planes);

Index used_plane_bytes(Extent extent, bool with_sinks) noexcept {
  return HWY_DYNAMIC_DISPATCH(used_plane_bytes)(extent, with_sinks);
}

bool uses_panels() noexcept { return HWY_DYNAMIC_DISPATCH(uses_panels)(); }

bool slice(const BitPlanes& planes, Rect where, RawView cells) noexcept {
  return HWY_DYNAMIC_DISPATCH(slice)(planes, where, cells);
}

void unslice(const BitPlanes& planes, Rect where, RawView cells) noexcept {
  HWY_DYNAMIC_DISPATCH(unslice)(planes, where, cells);
}

void mark_sinks(const BitPlanes& planes, const Sinks& sinks) noexcept {
  HWY_DYNAMIC_DISPATCH(mark_sinks)(planes, sinks);
}

SweepResult sweep_bits(const BitPlanes& planes, const SweepJob& job) noexcept {
  return sweep_bits(planes, job, HWY_DYNAMIC_DISPATCH(usual_adder)());
}

SweepResult sweep_bits(const BitPlanes& planes, const SweepJob& job, Adder adder) noexcept {
  return HWY_DYNAMIC_DISPATCH(sweep_planes)(planes, job, adder);
}

}  // namespace scree::sandpile
#endif
