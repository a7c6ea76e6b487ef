#if defined(SCREE_PINNED_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_PINNED_INL
#undef SCREE_PINNED_INL
#else
#define SCREE_PINNED_INL
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace scree::HWY_NAMESPACE {

// Returns `vector` unchanged, but forces it into a register. Otherwise GCC loads it again for each use, or
// rearranges the arithmetic that produced it.
template <class Vector>
HWY_INLINE Vector pinned(Vector vector) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
  asm("" : "+v"(vector.raw));
#endif
  return vector;
}

}  // namespace scree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
