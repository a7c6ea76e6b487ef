// Branch-free loops for the compiler to vectorise. Highway is used only to compile them once for each
// instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/sandpile/autovectorised.cpp"
#include "codelets/sandpile/framed.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace scree::sandpile::HWY_NAMESPACE {
namespace {

struct BranchFreeSweeps {
  template <class Cell>
  static bool synchronous(View<Cell> now, View<Cell> next, Rect watched) {
    Cell seen = 0;
    for (Index row = watched.top; row < watched.bottom && seen < 4; ++row) {
      for (Index column = watched.left; column < watched.right; ++column) seen |= now.row(row)[column];
    }
    const Index width = now.width();
    const Index pitch = now.pitch();
    for (Index row = 0; row < now.height(); ++row) {
      const Cell* HWY_RESTRICT in = now.row(row);
      Cell* HWY_RESTRICT out = next.row(row);
      for (Index i = 0; i < width; ++i) {
        out[i] = in[i] % 4 + in[i - 1] / 4 + in[i + 1] / 4 + in[i - pitch] / 4 + in[i + pitch] / 4;
      }
    }
    return seen >= 4;
  }

  // All the cells of a row topple together, and the next row then starts with the grains that fell into it.
  template <class Cell>
  static bool asynchronous(View<Cell> cells, Cell* HWY_RESTRICT falling) {
    const Index width = cells.width();
    Cell seen = 0;
    for (Index row = 0; row < cells.height(); ++row) {
      Cell* HWY_RESTRICT above = cells.row(row - 1);
      Cell* HWY_RESTRICT here = cells.row(row);
      Cell* HWY_RESTRICT below = cells.row(row + 1);
      for (Index i = 0; i < width; ++i) {
        falling[i] = here[i] / 4;
        seen |= falling[i];
      }
      for (Index i = 0; i < width; ++i) {
        here[i] = here[i] % 4 + falling[i - 1] + falling[i + 1];
        above[i] += falling[i];
        below[i] += falling[i];
      }
      here[-1] += falling[0];
      here[width] += falling[width - 1];
    }
    return seen != 0;
  }
};

}  // namespace

SweepResult sweep_autovectorised(RawView cells, const SweepJob& job) {
  return visit_unsigned(cells, [&](auto typed) { return sweep_framed<BranchFreeSweeps>(typed, job); });
}

}  // namespace scree::sandpile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scree::sandpile {

HWY_EXPORT(sweep_autovectorised);
SweepResult sweep_autovectorised(RawView cells, const SweepJob& job) noexcept {
  return HWY_DYNAMIC_DISPATCH(sweep_autovectorised)(cells, job);
}

}  // namespace scree::sandpile
#endif
