// Logic on whole vectors of bits, for the bit-sliced kernels.

#if defined(SCREE_BIT_LOGIC_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_BIT_LOGIC_INL
#undef SCREE_BIT_LOGIC_INL
#else
#define SCREE_BIT_LOGIC_INL
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace scree::bit_logic::HWY_NAMESPACE {

// Highway 1.0's IfVecThenElse is bitwise only with AVX-512.
template <class Vector>
HWY_INLINE Vector choose_bits(Vector mask, Vector if_set, Vector if_clear) {
  namespace hn = hwy::HWY_NAMESPACE;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return hn::IfVecThenElse(mask, if_set, if_clear);
#else
  return hn::OrAnd(hn::AndNot(mask, if_clear), mask, if_set);
#endif
}

// Leaves the low bit of sum + a + b in `sum`, and returns the carry. The vectors must be of the full width.
template <class Vector>
HWY_INLINE Vector add_bits(Vector& sum, Vector a, Vector b) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  const Vector carry{_mm512_ternarylogic_epi32(sum.raw, a.raw, b.raw, 0xE8)};
  sum = Vector{_mm512_ternarylogic_epi32(sum.raw, a.raw, b.raw, 0x96)};
#else
  namespace hn = hwy::HWY_NAMESPACE;
  const Vector odd = hn::Xor(a, b);
  const Vector carry = hn::OrAnd(hn::And(a, b), odd, sum);
  sum = hn::Xor(sum, odd);
#endif
  return carry;
}

}  // namespace scree::bit_logic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
