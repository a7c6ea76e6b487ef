// The five-point sums of the inner loops.

#if defined(SCREE_WAVE_FRONT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SCREE_WAVE_FRONT_INL
#undef SCREE_WAVE_FRONT_INL
#else
#define SCREE_WAVE_FRONT_INL
#endif

#include <hwy/highway.h>

#include "codelets/wave/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace scree::wave::HWY_NAMESPACE {

// Moves along `Rows` rows slot by slot. A point's east + south is the north + west of the point diagonally
// below, so a sum is two additions. `value(slot's address)` gives the stencil's values.
template <int Rows, Index kSlot>
class Front {
 public:
  template <class Value>
  HWY_INLINE Front(const double* at, Index stride, const Value& value) {
#pragma GCC unroll 16
    for (int row = 0; row < Rows; ++row) {
      centre_[row] = pinned(value(at + row * kSlot));
      north_west_[row] =
          hn::Add(row == 0 ? value(at - kSlot) : centre_[row - 1], value(at + row * kSlot - stride));
    }
  }

  // Calls `take(row, centre, sum of its four neighbours)` for the slot at `at`, from the bottom up, and moves
  // on to the one at `beyond`, whose values are `east(row)`.
  template <class Value, class East, class Take>
  HWY_INLINE void advance(const double* at, const double* beyond, const Value& value, const East& east,
                          const Take& take) {
    Vector south = value(at + Rows * kSlot);
#pragma GCC unroll 16
    for (int row = Rows - 1; row >= 0; --row) {
      const Vector here = centre_[row];
      centre_[row] = east(row);
      const Vector east_south = hn::Add(centre_[row], south);
      take(row, here, hn::Add(north_west_[row], east_south));
      if (row + 1 < Rows) north_west_[row + 1] = east_south;
      south = here;
    }
    north_west_[0] = hn::Add(value(beyond - kSlot), south);
  }

 private:
  // Not std::array, whose constructor is compiled without this instruction set and can't inline a vector's.
  Vector centre_[Rows];
  Vector north_west_[Rows];
};

}  // namespace scree::wave::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
