// The vectors of the tuned kernels, and their arithmetic.

#if defined(SCREE_WAVE_VECTOR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_WAVE_VECTOR_INL
#undef SCREE_WAVE_VECTOR_INL
#else
#define SCREE_WAVE_VECTOR_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cmath>

#include "codelets/pinned-inl.hpp"
#include "scree/geometry/rect.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::wave::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using scree::HWY_NAMESPACE::pinned;

using Tag = hn::CappedTag<double, 8>;
using Vector = hn::Vec<Tag>;
inline constexpr Index kLanes = hn::MaxLanes(Tag());

HWY_INLINE Vector load(const double* from) { return hn::Load(Tag(), from); }
HWY_INLINE void store(Vector vector, double* to) { hn::Store(vector, Tag(), to); }
HWY_INLINE Vector splat(double value) { return hn::Set(Tag(), value); }
HWY_INLINE hn::Mask<Tag> is_zero(Vector vector) { return hn::Eq(vector, splat(0)); }

constexpr std::array<std::int64_t, kLanes> turned_lanes(Index by) {
  std::array<std::int64_t, kLanes> from{};
  for (Index lane = 0; lane < kLanes; ++lane) from[lane] = (lane + by + kLanes) % kLanes;
  return from;
}

// Rotates a vector, so that lane i gets the value of lane i + `By`.
template <int By>
HWY_INLINE Vector turned(Vector vector) {
  alignas(64) static constexpr auto kTurned = turned_lanes(By);
  return hn::TableLookupLanes(vector, hn::SetTableIndices(Tag(), kTurned.data()));
}

// Keeps GCC from folding two pointers into one indexed address, which costs Intel cores a second operation.
HWY_INLINE double* opaque(double* pointer) {
  asm("" : "+r"(pointer));
  return pointer;
}

// A multiply-add that rounds once on every instruction set. Highway's MulAdd rounds twice without hardware
// FMA.
HWY_INLINE Vector fused(Vector factor, Vector other, Vector addend) {
#if HWY_NATIVE_FMA && HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
  return hn::MulAdd(factor, other, addend);
#else
  alignas(64) std::array<double, 3 * kLanes> lanes{};
  store(factor, &lanes[0]);
  store(other, &lanes[kLanes]);
  store(addend, &lanes[2 * kLanes]);
  for (Index i = 0; i < kLanes; ++i) lanes[i] = std::fma(lanes[i], lanes[kLanes + i], lanes[2 * kLanes + i]);
  return load(lanes.data());
#endif
}

HWY_INLINE Vector fused_minus(Vector factor, Vector other, Vector subtrahend) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  return hn::MulSub(factor, other, subtrahend);
#else
  return fused(factor, other, hn::Neg(subtrahend));
#endif
}

}  // namespace scree::wave::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
